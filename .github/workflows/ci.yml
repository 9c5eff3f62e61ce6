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
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: setup.cfg
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/lit-exseqreg
            ~/.cache/huggingface
          key: downloads-${{ hashFiles('datasets/catalogue.json') }}
      - name: Install the CPU build of torch
        run: |
          python -m venv .venv
          pipx run uv pip install --python .venv --torch-backend cpu torch==2.13.0
      - run: bash .ci/run
