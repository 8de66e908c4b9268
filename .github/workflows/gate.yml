name: gate
on: [push, pull_request]
permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    env:
      XDG_CACHE_HOME: /var/cache/gate
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: /var/cache/gate
          key: gate-${{ github.sha }}
          restore-keys: gate-
      - run: ci/gate
