name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-latest
    container: debian:12 # whose GCC and Verilator are the oldest that Tessera supports
    timeout-minutes: 60
    steps:
      - name: Install the base system
        run: |
          apt-get update
          apt-get install -y --no-install-recommends \
            bzip2 ca-certificates g++ git make python3-dev python3-venv verilator
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: .ci/run
