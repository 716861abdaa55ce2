name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable && rustup component add rustfmt clippy
      - run: cargo fmt --check
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: cargo test --locked

  # What a user gets: the packaged crate, installed, and giving the committed results.
  package:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable
      - name: Install from the package
        run: |
          cargo package --locked --no-verify
          tar xzf target/package/tierfit-*.crate -C "$RUNNER_TEMP"
          cargo install --locked --path "$RUNNER_TEMP"/tierfit-*
      - run: tierfit verify
