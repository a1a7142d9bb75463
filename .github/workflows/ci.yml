name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24]
    # .ci/run installs Debian's Chromium and PostgreSQL; Ubuntu has no package of the headless shell.
    container:
      image: node:${{ matrix.node }}-bookworm
      options: --init
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # The checkout belongs to the runner's user, and the container runs as root.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  # What differs between systems: finding and starting the browser, shells, process trees, pipes and paths.
  systems:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, ubuntu-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - run: npm ci
      - run: npx vitest run test/unit/util/shell.test.ts test/unit/browser/find.test.ts
      - run: node dist/cli.js doctor
      - run: node dist/cli.js test --config examples/trainings/webmcp-proof.config.yaml
      - run: node dist/cli.js open --config examples/trainings/webmcp-proof.config.yaml
      - run: node dist/cli.js list
      - run: node dist/cli.js close
