PYTHON ?= python3.14
BIN := .venv/bin
UV := $(BIN)/uv --no-python-downloads

.PHONY: install demo test test-spark mypy lint pytest pytest-spark geography constraints

install: .venv/installed

demo: install
	$(BIN)/onefold demo

# dbt's own tests run inside pytest. The browser tests need Chromium, and say so if it is missing.
test: install
	@$(MAKE) --no-print-directory --jobs 2 lint pytest

mypy: install
	$(BIN)/mypy

lint: mypy
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/sqlfluff lint dbt_project/analyses dbt_project/models dbt_project/tests

# In the order that conftest.py gives.
pytest: install
	$(BIN)/pytest --numprocesses 3 --dist loadgroup --no-loadscope-reorder --ignore tests/spark

# It needs Java. mypy runs again, since it now has Spark's types.
test-spark: .venv/spark-installed
	@$(MAKE) --no-print-directory --jobs 2 mypy pytest-spark

pytest-spark: .venv/spark-installed
	$(BIN)/pytest --numprocesses 3 --dist loadfile tests/spark

geography: $(BIN)/uv
	$(UV) run --python $(BIN)/python --script scripts/build_geography.py

# Pins that still fit are kept. To move them all: make constraints UPGRADE=1
constraints: $(BIN)/uv
	$(UV) pip compile pyproject.toml --all-extras --universal --python-version 3.14 $(if $(UPGRADE),--upgrade) \
		--quiet --no-annotate --custom-compile-command 'make constraints' --output-file constraints.txt

# Without bytecode, every import is several times slower.
.venv/installed: pyproject.toml constraints.txt | $(BIN)/uv
	$(UV) pip install --quiet --python $(BIN)/python --compile-bytecode --constraints constraints.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q plugins ml
	@touch $@

.venv/spark-installed: .venv/installed
	$(UV) pip install --quiet --python $(BIN)/python --compile-bytecode --constraints constraints.txt --editable '.[dev,spark]'
	@touch $@

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info[:2] != (3, 14))' \
		|| { echo "onefold needs Python 3.14. Name one with: make PYTHON=/path/to/python" >&2; exit 1; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null \
		|| { echo "$(PYTHON) cannot make a virtual environment. On Debian or Ubuntu, install its venv package." >&2; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt uv
