# Copy to .github/workflows/poolcheck.yml. It checks a pool on four machines and joins the reports.
# It expects poolcheck's source in the repository, as a submodule or a copy.
name: poolcheck
on: [push, pull_request]
permissions:
  contents: read

env:
  POOLCHECK: third_party/poolcheck/ci/poolcheck
  SUBJECT: tests/adapter.cpp

jobs:
  search:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}
      SHARDS: ${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      # A shard that wrote its report has done its job. The verdict is the merge's.
      - run: |
          report="poolcheck-out/shard-$SHARD.json"
          "$POOLCHECK" check "$SUBJECT" --ci --schedules 20000000 \
            --shard "$SHARD/$SHARDS" --json "$report" || test -s "$report"
      - uses: actions/upload-artifact@v4
        with:
          name: poolcheck-${{ matrix.shard }}
          path: poolcheck-out

  verdict:
    needs: search
    # A skipped job would count as a pass. With a shard missing, the merge is inconclusive.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: actions/download-artifact@v4
        with:
          pattern: poolcheck-*
          merge-multiple: true
          path: poolcheck-out
      - run: |
          "$POOLCHECK" merge poolcheck-out/shard-*.json --github --sarif poolcheck.sarif
      # Remove this step if the repository does not have code scanning.
      - if: ${{ !cancelled() && hashFiles('poolcheck.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: poolcheck.sarif
