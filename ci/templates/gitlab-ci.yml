# Add to .gitlab-ci.yml. It checks a pool on four machines and joins the reports.
# It expects poolcheck's source in the repository, as a submodule or a copy.
.poolcheck:
  image: debian:12
  stage: test
  variables:
    GIT_SUBMODULE_STRATEGY: normal
    POOLCHECK: third_party/poolcheck/ci/poolcheck
    SUBJECT: tests/adapter.cpp

poolcheck-search:
  extends: .poolcheck
  parallel: 4
  script:
    # A shard that wrote its report has done its job. The verdict is the merge's.
    - |
      report="poolcheck-out/shard-$CI_NODE_INDEX.json"
      "$POOLCHECK" check "$SUBJECT" --ci --schedules 20000000 \
        --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --json "$report" || test -s "$report"
  artifacts:
    paths: [poolcheck-out]

poolcheck-verdict:
  extends: .poolcheck
  needs: [poolcheck-search]
  script:
    - |
      "$POOLCHECK" merge poolcheck-out/shard-*.json --junit poolcheck.xml
  artifacts:
    when: always
    paths: [poolcheck-out]
    reports:
      junit: poolcheck.xml
