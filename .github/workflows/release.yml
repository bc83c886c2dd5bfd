# A tag such as v0.3.0 builds and tests binaries, wheels and the source distribution, and attaches them to a draft release.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - platform: linux-x86_64
            runner: ubuntu-24.04
            container: quay.io/pypa/manylinux_2_28_x86_64
          - platform: linux-aarch64
            runner: ubuntu-24.04-arm
            container: quay.io/pypa/manylinux_2_28_aarch64
          - platform: macos-x86_64
            runner: macos-15-intel
          - platform: macos-arm64
            runner: macos-15
    runs-on: ${{ matrix.runner }}
    # The old glibc in these images lets the files run on clusters as old as RHEL 8.
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@1.100.1
      - if: runner.os == 'macOS'
        uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - if: runner.os == 'Linux'
        run: |
          echo /opt/python/cp312-cp312/bin >> "$GITHUB_PATH"
          echo "MATURIN_PEP517_ARGS=--compatibility manylinux_2_28" >> "$GITHUB_ENV"
      - name: Build
        env:
          PLATFORM: ${{ matrix.platform }}
        run: |
          python -m pip wheel --no-deps --wheel-dir dist .
          tar -czf "dist/ctfrac-$PLATFORM.tar.gz" LICENSE -C target/release ctfrac
      - name: Test the wheel and its command
        run: |
          python -m pip install dist/*.whl pandas pytest
          python -m pytest python/tests
      - name: Test this processor's arithmetic
        run: |
          cargo test --release --lib -- numeric:: random:: gradient_matches
      - name: Make the source distribution, and test installing from it and from git
        if: matrix.platform == 'linux-x86_64'
        run: |
          git config --global --add safe.directory '*'
          python -m pip install build
          python -m pytest tests/install
          python -m build --sdist
      - name: Check the tag against the version
        if: github.ref_type == 'tag'
        run: test "$(target/release/ctfrac --version)" = "ctfrac ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum -- *.tar.gz *.whl > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag ./*
