# A regression check. Copy the job to .gitlab-ci.yml, or include this file.
# The runner must have fabtrun on PATH. The first run that passes becomes the
# baseline; raise the number in the cache's key to take a new one.
fabt:
  stage: test
  tags: [fabric]
  timeout: 1h
  # Two runs at once would slow each other.
  resource_group: fabt
  variables:
    FABTSUITE_SUITE: perf
    FABTSUITE_REPEAT: "10"
    FABTSUITE_PROVIDER: tcp
    # For several nodes:
    # FABTSUITE_LAUNCHER: ssh
    # FABTSUITE_HOSTS: n[1-2]
  cache:
    key: fabt-baseline-1
    paths: [baseline]
  script:
    - |
      rm -rf report
      mkdir -p baseline report
      if [ -e baseline/fabt.json ]; then export FABTSUITE_BASELINE=baseline/fabt.json; fi
      fabtrun --dir report/run --timeout 50m \
        --output report/fabt.json --output report/fabt.xml --output report/fabt.html
      [ -e baseline/fabt.json ] || cp report/fabt.json baseline/
  artifacts:
    when: always
    paths: [report]
    reports:
      junit: report/fabt.xml
