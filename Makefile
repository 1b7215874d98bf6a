# Each target installs what it needs into .venv first.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check
# The oldest versions that we support of the two libraries whose users pin them.
FLOORS := gymnasium==1.2.2 pettingzoo==1.26.1

.PHONY: train test lint benchmark

train: .venv/installed
	$(BIN)/hearts train quick

test: lint .venv/floors
	$(BIN)/pytest --quiet --numprocesses 2 --dist worksteal
	PYTHONPATH=.venv/floors $(BIN)/pytest --quiet tests/envs/test_conformance.py

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks.speed

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --constraint constraints.txt --editable .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --constraint constraints.txt --editable '.[dev]'
	@touch $@ .venv/installed

.venv/floors: Makefile | $(BIN)/pip
	rm -rf $@
	$(INSTALL) --no-deps --target $@ $(FLOORS)
