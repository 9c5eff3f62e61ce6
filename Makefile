# `make demo` and `make test` set up everything that they need in .venv.
PYTHON ?= $(shell for p in python3 python3.12 python3.11 python3.10; do \
	$$p -c 'import sys; sys.exit(not (3, 10) <= sys.version_info[:2] <= (3, 12))' 2>/dev/null \
	&& echo $$p && break; done)
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/.installed
	$(BIN)/lit-exseqreg demo $(ARGS)

test: .venv/.installed-dev
	$(BIN)/pytest $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@test -n "$(PYTHON)" || { \
		echo "LIT needs Python 3.10, 3.11 or 3.12, and none is on the PATH."; \
		echo "With uv (https://docs.astral.sh/uv/): uv venv --seed --python 3.12 .venv"; \
		echo "Or name one: make demo PYTHON=/path/to/python3.12"; exit 1; }
	$(PYTHON) -m venv .venv

.venv/.installed: setup.cfg | $(BIN)/pip
	$(BIN)/pip install -e .
	touch $@

# The pin keeps to one tested torch. See docs/contributing.md for its CPU build.
.venv/.installed-dev: setup.cfg | $(BIN)/pip
	$(BIN)/pip install -e ".[dev,hf,spacy,starlang,omorfi]" torch==2.13.0
	touch $@ .venv/.installed
