# This has passed actionlint, and has never been run. .ci/run is the check that is run.
name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  lint:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install Blender's libraries
        run: sudo "$(command -v python)" tools/environments.py
      - run: python tools/run.py lint
      - run: python tools/run.py python tools/check_shaders.py

  test:
    name: ${{ matrix.system }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, windows-2025, macos-15]
        python: ["3.11", "3.13"] # Those of Blender 4.5 and 5.2.
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install Blender's libraries and a software Vulkan driver
        if: runner.os == 'Linux'
        run: sudo "$(command -v python)" tools/environments.py
      # The other systems' runners may have no adapter that can run the shaders.
      - run: python tools/run.py test -rs ${{ runner.os != 'Linux' && '--gpu-optional' || '' }}
