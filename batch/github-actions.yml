# A nightly regression check. Copy it to .github/workflows/fabt.yml.
# The runner must have fabtrun on PATH. The first run that passes becomes the
# baseline; raise the number in BASELINE to take a new one.
name: fabt
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: read
# Two runs at once would slow each other.
concurrency: fabt

env:
  BASELINE: fabt-baseline-1
  FABTSUITE_SUITE: perf
  FABTSUITE_REPEAT: "10"
  FABTSUITE_PROVIDER: tcp
  # For several nodes:
  # FABTSUITE_LAUNCHER: ssh
  # FABTSUITE_HOSTS: n[1-2]

jobs:
  fabt:
    runs-on: self-hosted
    timeout-minutes: 60
    steps:
      - name: Clear the last run
        run: rm -rf baseline report
      # Saved again at the end, but only if it was missing and the job passed.
      - uses: actions/cache@v4
        with:
          path: baseline
          key: ${{ env.BASELINE }}
      - name: Run the suite
        run: |
          mkdir -p baseline report
          if [ -e baseline/fabt.json ]; then export FABTSUITE_BASELINE=baseline/fabt.json; fi
          fabtrun --dir report/run --timeout 50m --output markdown="$GITHUB_STEP_SUMMARY" \
            --output report/fabt.json --output report/fabt.xml --output report/fabt.html
          [ -e baseline/fabt.json ] || cp report/fabt.json baseline/
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: fabt-report
          path: report
