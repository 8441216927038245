# A nightly regression check. Copy it to .github/workflows/fabt.yml.
# The runner must have fabtrun on PATH. The baseline is a file in the repository,
# and the job fails without it. To take one, start the workflow by hand with
# new_baseline, and commit the artifact's fabt.json as ci/fabt-baseline.json.
name: fabt
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
    inputs:
      new_baseline:
        description: Compare with nothing, to take a new baseline
        type: boolean
permissions:
  contents: read
# Two runs at once would slow each other.
concurrency: fabt

env:
  FABTSUITE_BASELINE: ci/fabt-baseline.json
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
      # This also removes the last run's report.
      - uses: actions/checkout@v4
      - name: Run the suite
        env:
          NEW_BASELINE: ${{ inputs.new_baseline }}
        run: |
          mkdir -p report
          if [ "$NEW_BASELINE" = true ]; then unset FABTSUITE_BASELINE; fi
          fabtrun --dir report/run --timeout 50m --output markdown="$GITHUB_STEP_SUMMARY" \
            --output report/fabt.json --output report/fabt.xml --output report/fabt.html
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: fabt-report
          # The run directory stays behind: its logs are not masked.
          path: report/fabt.*
