PYTHON ?= python3
BIN := .venv/bin
# The tests start thousands of Python processes, which should not each compile what they import.
unexport PYTHONDONTWRITEBYTECODE
# The tests fill the cores, where numpy's threads would only spin while they wait for each other.
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 3 --dist loadgroup

.PHONY: demo play ladder quick test test-all lint benchmark

demo: .venv/installed
	$(BIN)/arena run configs/demo.yaml

play: .venv/installed-ladder
	$(BIN)/arena play builtin:master --browser

ladder: .venv/installed-ladder
	$(BIN)/arena serve

quick: .venv/installed-dev
	$(PYTEST) -m "not slow" $(addprefix tests/,game/engine game/match sdk rl tools/api tournament/stats tournament/test_run.py)

test: .venv/installed-dev
	$(PYTEST) -m "not slow"

test-all: .venv/installed-dev
	$(PYTEST)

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

.venv/installed-dev: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q uv
	$(BIN)/uv pip install -q --python .venv -e ".[dev]"
# uv writes no bytecode. Each worker would compile the same modules, and each notebook IPython.
	-$(BIN)/pytest -q --collect-only >/dev/null
	$(BIN)/python -c "import arena.sdk.cells, arena.sdk.snapshot"
	$(BIN)/python -m compileall -q .venv/lib/*/site-packages/IPython
	touch .venv/installed .venv/installed-ladder $@
