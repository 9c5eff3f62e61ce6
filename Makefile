# `make demo` and `make test` set up all that they need in .venv. ARGS="..." passes flags on.
PYTHON ?= $(shell command -v python3 || command -v python || echo uv run --no-project python)

.PHONY: demo install test lint lock
demo install test lint lock:
	@$(PYTHON) scripts/run.py $@ $(ARGS)
