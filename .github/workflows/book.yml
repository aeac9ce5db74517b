# Publishes the lessons on GitHub Pages. In the repository's settings, set Pages' source to
# "GitHub Actions". No reference, hint or debrief is in the book.
name: Book
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
concurrency:
  group: pages
jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - run: micromamba create --yes --quiet --prefix "$PWD/target/tools" --channel conda-forge mdbook
      - run: rustup update stable
      - run: PATH="$PATH:$PWD/target/tools/bin" cargo xtask book
      - uses: actions/upload-pages-artifact@v4
        with:
          path: target/book/html
  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
