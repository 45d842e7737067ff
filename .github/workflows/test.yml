name: test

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
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, ubuntu-24.04]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      # scripts/fetch gets the other toolchains with micromamba.
      - uses: mamba-org/setup-micromamba@v2

      - name: Install the system's test tools
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq -y --no-install-recommends git-crypt python3-pytest ruby-rspec tmux zsh
      - name: Install the system's test tools
        if: runner.os == 'macOS'
        run: brew install git-crypt tmux

      - name: Try the seal
        run: go run ./cmd/locum doctor --report

      # With CI set, a missing tool or enforcer fails a test. These machines stand for users', which lack some of each.
      - name: Test
        if: ${{ !cancelled() }}
        run: env -u CI scripts/test

  # Ubuntu 24.04 withholds user namespaces, so this shows that the package's AppArmor profile grants them.
  debian-package:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: scripts/release linux/amd64
      - run: sudo apt-get install -y ./dist/locum_*_amd64.deb
      - name: Confine with namespaces
        env:
          LOCUM_SANDBOX: namespace
        run: |
          locum doctor --report
          locum demo

  homebrew-formula:
    runs-on: macos-15
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: scripts/release darwin/arm64
      - name: Install from a local tap
        run: |
          brew tap-new --no-git local/locum
          cp dist/locum.rb "$(brew --repository local/locum)/Formula"
          brew install local/locum/locum
          brew test local/locum/locum
          locum demo
