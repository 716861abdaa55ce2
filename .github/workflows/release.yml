# A tag such as v0.1.0 builds the program for each system, and drafts a release that holds them.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - {runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu}
          - {runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu}
          - {runner: macos-latest, target: aarch64-apple-darwin}
          - {runner: macos-15-intel, target: x86_64-apple-darwin}
          - {runner: windows-latest, target: x86_64-pc-windows-msvc}
    runs-on: ${{ matrix.runner }}
    env:
      ARCHIVE: tierfit-${{ github.ref_name }}-${{ matrix.target }}
    steps:
      - name: Keep line endings, which the hashes of the examples' data cover
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
      - run: rustup update stable
      - run: cargo install --locked --path . --root installed
      - name: Check the version, and the examples' results on this system
        run: |
          test "$(installed/bin/tierfit --version)" = "tierfit ${GITHUB_REF_NAME#v}"
          installed/bin/tierfit verify
      - name: Pack
        run: |
          mkdir "$ARCHIVE" packed
          cp installed/bin/tierfit* README.md LICENSE* "$ARCHIVE"
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "packed/$ARCHIVE.zip" "$ARCHIVE"
          else
            tar czf "packed/$ARCHIVE.tar.gz" "$ARCHIVE"
          fi
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: packed

  release:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum tierfit-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes tierfit-* SHA256SUMS
