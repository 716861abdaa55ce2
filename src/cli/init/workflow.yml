# Builds the analyses, checks the committed output, and publishes the reports.
name: Reports

on:
  push:
  pull_request:

permissions:
  contents: read

env:
  # The release that output/ was built with, and the git address that it is installed from.
  TIERFIT_VERSION: @VERSION@
  TIERFIT_GIT: @ADDRESS@

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - name: Restore tierfit
        id: program
        uses: actions/cache/restore@v6
        with:
          path: ~/.cargo/bin/tierfit
          key: tierfit-${{ runner.os }}-${{ env.TIERFIT_VERSION }}
      - name: Install tierfit
        if: steps.program.outputs.cache-hit != 'true'
        run: |
          rustup update stable
          cargo install --locked --git "${TIERFIT_GIT:?set the repository variable TIERFIT_GIT}" --tag "v$TIERFIT_VERSION" tierfit
      - name: Keep tierfit for later runs
        if: steps.program.outputs.cache-hit != 'true'
        uses: actions/cache/save@v6
        with:
          path: ~/.cargo/bin/tierfit
          key: ${{ steps.program.outputs.cache-primary-key }}
      # Add `--deny warnings` to fail on any warning that a spec does not accept.
      - name: Build
        run: tierfit build --out site
      - name: Say what changed
        if: github.event_name == 'pull_request'
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: tierfit diff "$BASE" site --markdown >> "$GITHUB_STEP_SUMMARY"
      - name: Verify the committed output
        if: hashFiles('output/*/results.json') != ''
        run: tierfit verify
      # The reports are most needed when a check has failed.
      - name: Keep the reports
        if: ${{ !cancelled() && hashFiles('site/*/results.json') != '' }}
        uses: actions/upload-artifact@v7
        with:
          name: reports
          path: site
      - name: Pack the reports for GitHub Pages
        if: vars.PUBLISH_REPORTS == 'true'
        uses: actions/upload-pages-artifact@v5
        with:
          path: site

  # A Pages site is usually public, even when its repository is private. So nothing is published
  # until you set the repository variable PUBLISH_REPORTS to true, and choose GitHub Actions as the
  # source under Settings, Pages.
  publish:
    needs: build
    if: >-
      vars.PUBLISH_REPORTS == 'true' && github.event_name == 'push' &&
      github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
