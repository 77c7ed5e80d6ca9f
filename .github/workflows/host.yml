name: Host

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: host-${{ github.ref }}
  cancel-in-progress: true

# Debian 12 has the clang-format and clang-tidy that the source is kept clean under.
jobs:
  tests:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run packages lint generated test extras sanitize tidy

  matrix:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run packages
      - uses: actions/cache@v4
        with:
          path: ~/.cache/cudnnpp
          key: cudnn-${{ hashFiles('tests/matrix/run.py') }}
      - run: .ci/matrix
