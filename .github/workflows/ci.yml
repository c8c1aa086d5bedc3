name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-latest
    # Debian, since Ubuntu has Chromium only as a snap.
    container:
      image: golang:1.26-bookworm
      options: --init --shm-size 1g
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # for the old releases, and the commits that the nested modules require
      - name: Own the checkout, or git refuses it
        run: chown -R "$(id -u)" .
      - run: bash .ci/run

  core:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
      - run: bash .ci/core test -timeout 20m
