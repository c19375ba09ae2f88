PYTHON ?= python3
BIN := .venv/bin
# The tests fill the cores, where numpy's threads would only spin while they wait for each other.
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q

.PHONY: demo ladder test quick lint benchmark

demo: .venv/installed
	$(BIN)/arena run configs/demo.yaml

ladder: .venv/installed-ladder
	$(BIN)/arena serve

test: .venv/installed-dev
	$(PYTEST) -n 3 --dist worksteal

quick: .venv/installed-dev
	$(PYTEST) -n 2 $(addprefix tests/,engine match sdk stats rl api tournament/test_run.py)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed
	$(BIN)/python -m benchmarks.overhead

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/installed-ladder: .venv/installed
	$(BIN)/pip install -q -e ".[ladder]"
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install -q -e ".[dev]"
	touch $@
