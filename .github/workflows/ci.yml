name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        script: [run, long]
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      # The toolchain that recorded the compile cases' text.
      RUSTUP_TOOLCHAIN: 1.95.0
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component rustfmt,clippy
      - run: .ci/${{ matrix.script }}
  learner:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup update stable
      - run: "cargo test --locked --package wakelab --test cli -- --include-ignored --skip bank::"
      - run: cargo xtask grade --solutions
