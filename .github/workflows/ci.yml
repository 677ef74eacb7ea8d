# Builds, tests and validates on all three systems.
name: Checks

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    # Each new toolchain has new lints, which would fail code that nobody has changed.
    env:
      RUSTUP_TOOLCHAIN: 1.95.0
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      # The fixtures must keep their bytes.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile default --no-self-update

      - if: runner.os == 'Linux'
        run: .ci/run

      - name: Install software OpenGL
        if: runner.os == 'Windows'
        uses: ssciwr/setup-mesa-dist-win@v3
      - name: Install ffmpeg, and make the screen large enough for the editor
        if: runner.os == 'Windows'
        shell: powershell
        run: |
          choco install ffmpeg --yes --no-progress
          Set-DisplayResolution -Width 1920 -Height 1080 -Force
      - if: runner.os == 'macOS'
        run: brew install ffmpeg
      - if: runner.os != 'Linux'
        run: |
          cargo xtask test --no-fail-fast
          cargo clippy --workspace --all-targets --all-features -- -D warnings
      - if: runner.os == 'Windows'
        run: cargo xtask test --test cli -- --ignored

  validate:
    env:
      RUSTUP_TOOLCHAIN: stable
    strategy:
      fail-fast: false
      matrix:
        include:
          - system: ubuntu-latest
            pluginval: xvfb-run -a target/pluginval/pluginval
          - system: windows-latest
            pluginval: target/pluginval/pluginval.exe
          - system: macos-latest
            pluginval: target/pluginval/pluginval.app/Contents/MacOS/pluginval
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal --no-self-update
      - name: Install software OpenGL
        if: runner.os == 'Windows'
        uses: ssciwr/setup-mesa-dist-win@v3
      - name: Install a display with software OpenGL
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb libgl1 libgl1-mesa-dri libglx-mesa0 libx11-xcb1 libxkbcommon-x11-0
      - id: install
        run: cargo xtask install

      - name: clap-validator
        run: |
          cargo install --locked --git https://github.com/free-audio/clap-validator --tag 0.4.1 clap-validator
          clap-validator validate target/bundled/Handoscope.clap

      - name: pluginval
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: |
          curl --fail --location --retry 3 --output target/pluginval.zip \
            "https://github.com/Tracktion/pluginval/releases/download/v1.0.4/pluginval_${RUNNER_OS}.zip"
          unzip -q target/pluginval.zip -d target/pluginval
          chmod -R +x target/pluginval
          ${{ matrix.pluginval }} --strictness-level 5 --timeout-ms 120000 --validate "$PWD/target/bundled/Handoscope.vst3"

      - name: auval
        if: ${{ !cancelled() && steps.install.outcome == 'success' && runner.os == 'macOS' }}
        run: |
          component=target/bundled/Handoscope.component
          lipo "$component/Contents/MacOS/Handoscope" -verify_arch arm64 x86_64
          codesign --verify --strict "$component"
          # The registrar finds new components when it starts again.
          killall -9 AudioComponentRegistrar || true
          auval -strict -v aumu Inst Hsco
