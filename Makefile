PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench openapi lock

run: .venv/installed
	$(BIN)/tauwise serve

# Compiling first keeps the parallel test processes from each doing it.
test: .venv/installed-dev
	$(BIN)/tauwise compile
	$(BIN)/pytest -n 2 --dist loadfile -rs

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.speed

openapi: .venv/installed-dev
	$(BIN)/python -m tauwise_api > openapi.yaml

lock:
	uv pip compile -q --universal --no-header pyproject.toml -o requirements.txt
	uv pip compile -q --universal --no-header --no-annotate --extra dev -c requirements.txt \
		pyproject.toml -o requirements-dev.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -r requirements.txt -e .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/python -m pip install -q -r requirements-dev.txt
	touch $@
