name: GPU

# There is no pull_request trigger: a fork's code must never reach the self-hosted runner.
# A branch of this repository is tested when it is pushed.
on:
  push:
    branches: ["**"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  tests:
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 45
    env:
      CUDNNPP_REQUIRE_GPU: "1"
    steps:
      - uses: actions/checkout@v4
      - run: cmake --workflow --preset gpu
