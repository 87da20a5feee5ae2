PYTHON ?= python3
BIN := .venv/bin
export ORT_DISABLE_TELEMETRY := 1

.PHONY: demo test lint system-test schema pins

demo: .venv/installed
	$(BIN)/laggard demo

test: .venv/installed
	$(BIN)/pytest --numprocesses auto --dist worksteal

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

system-test: .venv/installed
	$(BIN)/pytest -m system

schema: .venv/installed
	$(BIN)/python .github/scripts/schema.py

# Needs uv. The action leaves out plotly, which only the dashboard uses, and dateutil, for histories.
COMPILE := uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate --upgrade
pins:
	$(COMPILE) pyproject.toml --no-emit-package plotly --no-emit-package narwhals \
		--no-emit-package python-dateutil --no-emit-package tzdata \
		--generate-hashes -o config/requirements.txt
	$(COMPILE) pyproject.toml --extra dev -c config/requirements.txt -o config/requirements-dev.txt

.venv/installed: pyproject.toml config/requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --disable-pip-version-check -r config/requirements-dev.txt -e .
	touch $@
