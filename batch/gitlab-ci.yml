# A regression check. Copy the job to .gitlab-ci.yml, or include this file.
# The runner must have fabtrun on PATH. The baseline is a file in the repository,
# and the job fails without it. To take one, run a pipeline with NEW_BASELINE set
# to true, and commit the artifact report/fabt.json as ci/fabt-baseline.json.
fabt:
  stage: test
  tags: [fabric]
  timeout: 1h
  # Two runs at once would slow each other.
  resource_group: fabt
  variables:
    FABTSUITE_BASELINE: ci/fabt-baseline.json
    FABTSUITE_SUITE: perf
    FABTSUITE_REPEAT: "10"
    FABTSUITE_PROVIDER: tcp
    # For several nodes:
    # FABTSUITE_LAUNCHER: ssh
    # FABTSUITE_HOSTS: n[1-2]
  script:
    - |
      rm -rf report
      mkdir -p report
      if [ "$NEW_BASELINE" = true ]; then unset FABTSUITE_BASELINE; fi
      fabtrun --dir report/run --timeout 50m \
        --output report/fabt.json --output report/fabt.xml --output report/fabt.html
  artifacts:
    when: always
    # The run directory stays behind: its logs are not masked.
    paths: [report/fabt.*]
    reports:
      junit: report/fabt.xml
