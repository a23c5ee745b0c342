# Needs only Python 3.15+ and make: each target installs what it uses into .venv.
PYTHON ?= python3
BIN := .venv/bin
# pip compiles nothing, to install faster, so Python must be free to keep what it compiles.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-thorough test-lowest lint docs-test bench notebooks audit

demo: .venv/.core
	@$(BIN)/irnet enumerate 6 --all-sizes

test: lint
	$(BIN)/pytest -q -n auto

test-thorough: .venv/.test
	HYPOTHESIS_PROFILE=thorough $(BIN)/pytest -q -n auto || { \
	  echo "To replay a failure, put the @reproduce_failure line printed above on that test."; \
	  exit 1; }

# The tests, with each dependency at the lowest version that pyproject.toml allows.
test-lowest: .venv/.lowest
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --resolution lowest-direct --editable ".[test]"
	NUMBA_CACHE_DIR=$(CURDIR)/.venv/lowest/kernels .venv/lowest/bin/pytest -q -n auto

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs-test: .venv/.test
	$(BIN)/pytest -q -n auto tests/manual/examples.py

# SUITES picks some of the suites; GRAPHS names a folder of public networks.
bench: .venv/.test .venv/.bench
	$(BIN)/python -m benchmarks $(SUITES) $(if $(GRAPHS),--graphs $(GRAPHS))
	$(if $(SUITES),,$(BIN)/pytest -q tests/manual/examples.py -m long)

notebooks: .venv/.notebooks
	$(BIN)/jupyter lab notebooks

audit: .venv/.core
	$(BIN)/irnet verify --format markdown -o docs/audit.md

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable .
	@touch $@

.venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[$*]"
	@touch $@
