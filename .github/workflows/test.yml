name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        python: ["3.11", "3.14"]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: sudo apt-get update && sudo apt-get install -y bubblewrap
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0 # the runner is thrown away
      - run: make lint
      # With CI unset, a test whose browser is missing from the runner skips.
      - run: env -u CI make test

  laptops:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install ".[tune]" hypothesis pytest
      - run: python -m pytest tests/test_systems.py tests/seats/test_ordinary_bots.py
