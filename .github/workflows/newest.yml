name: Newest cuDNN

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  regenerate:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run packages
      - run: .ci/matrix newest --report report
      # The report matters most when the release needs an annotation, which fails the step above.
      - if: ${{ !cancelled() }}
        run: sed 's/^/    /' report/newest.txt >>"$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: newest-cudnn
          path: report
