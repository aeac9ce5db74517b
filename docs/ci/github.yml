# Copy to .github/workflows/class.yml, in a repository that only staff can read.
name: Grade the class
on:
  workflow_dispatch:
    inputs:
      assignment:
        description: The NAME of assignments/NAME.toml
        required: true
permissions:
  contents: read
env:
  # Pinned, since shards from two toolchains are not merged.
  RUSTUP_TOOLCHAIN: 1.95.0
  ASSIGNMENT: ${{ inputs.assignment }}
jobs:
  # Once, so that every shard grades the same commits, and no job that runs an answer has the token.
  collect:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      # It exits 1 if some repository could not be fetched. That student's row will say so.
      - run: cargo xtask collect repositories.txt --out submissions --assignment "$ASSIGNMENT" || [ $? = 1 ]
        env:
          READ_TOKEN: ${{ secrets.READ_SUBMISSIONS }}
      # Packed, because the upload refuses some of the names that a student's file can have.
      - run: tar -czf submissions.tar.gz --exclude .repositories submissions
      - uses: actions/upload-artifact@v7
        with:
          name: submissions
          path: submissions.tar.gz
  grade:
    needs: collect
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        part: [1, 2, 3]
    env:
      INDEX: ${{ strategy.job-index }}
      TOTAL: ${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/download-artifact@v8
        with:
          name: submissions
      - run: tar -xzf submissions.tar.gz
      - run: cargo xtask class submissions --assignment "$ASSIGNMENT" --out "shard-$INDEX" --shard "$((INDEX + 1))/$TOTAL"
      # `class` fails when a student could not be graded. The others' results are still kept.
      - run: tar -czf "shard-$INDEX.tar.gz" "shard-$INDEX"
        if: ${{ !cancelled() }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ strategy.job-index }}
          path: shard-*.tar.gz
  merge:
    needs: grade
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          merge-multiple: true
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: for shard in shard-*.tar.gz; do tar -xzf "$shard"; done
      - run: cargo xtask merge shard-*/ --out results
      - run: tar -czf results.tar.gz results
        if: ${{ !cancelled() }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: results
          path: results.tar.gz
