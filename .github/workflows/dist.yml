# The archives for musicians without Rust: bundles, app, manual and licences.
name: Archives

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  dist:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu on offer, so that the archive asks little of the user's C library.
        system: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal --no-self-update
      - run: cargo +stable xtask dist
      - uses: actions/upload-artifact@v4
        with:
          name: handoscope-${{ runner.os }}
          path: target/dist/handoscope-*.*
          if-no-files-found: error
