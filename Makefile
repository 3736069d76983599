PYTHON ?= python3
NEWEST ?= python3.13
BIN := .venv/bin

.PHONY: run test test-slow test-spark test-oldest test-newest lint bench openapi lock

run: .venv/installed
	$(BIN)/tauwise serve

# Compiling first keeps the parallel test processes from each doing it.
test: .venv/installed-dev
	$(BIN)/tauwise compile
	$(BIN)/pytest -n 2 --dist loadfile -rs -m "not slow"

test-slow: .venv/installed-large
	$(BIN)/pytest -n 2 --dist loadfile -rs -m slow

# Needs Java 17 or later.
test-spark: .venv/installed-large
	$(BIN)/pytest -rs tests/spark

# Each direct dependency at its stated minimum: first the library's, with no solver, then the server's.
OLDEST = $(BIN)/uv venv -q --clear -p $(BIN)/python .venv-oldest && \
	$(BIN)/uv pip install -q -p .venv-oldest --resolution lowest-direct -r requirements-oldest.txt -e

test-oldest: export NUMBA_CACHE_DIR = $(CURDIR)/.venv-oldest/kernels
test-oldest: .venv/installed-dev
	$(OLDEST) './client[dask,sklearn,spark]'
	.venv-oldest/bin/pytest -n 2 --dist loadfile -m "not slow" tests/spark/test_spark.py \
		$(patsubst %,tests/client/test_%.py,batches dask iterative summarize)
	$(OLDEST) .
	.venv-oldest/bin/tauwise compile
	.venv-oldest/bin/pytest -n 2 --dist loadfile -m "not slow" \
		$(patsubst %,tests/api/test_%.py,figures openapi profiles protocol) \
		$(patsubst %,tests/client/test_%.py,client sklearn) \
		$(patsubst %,tests/service/test_%.py,files redis_faults stored_jobs)

# Python 3.12 and later get a newer scikit-learn. NEWEST names the interpreter.
test-newest:
	$(NEWEST) -m venv .venv-newest
	.venv-newest/bin/python -m pip install -q -r requirements-dev.txt -e .
	.venv-newest/bin/tauwise compile
	.venv-newest/bin/pytest -n 2 --dist loadfile -m "not slow" tests/client tests/service/test_advise.py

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

.venv/installed-large: .venv/installed-dev requirements-large.txt
	$(BIN)/python -m pip install -q -r requirements-large.txt
	touch $@
