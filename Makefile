# Each target installs what it needs into .venv first.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --no-compile

.PHONY: train test lint conformance floors benchmark

train: .venv/installed
	$(BIN)/hearts train quick

test: .venv/installed-dev .venv/floors
	$(MAKE) --no-print-directory -j2 lint conformance
	$(BIN)/pytest --quiet --numprocesses 2 --dist worksteal

# With the oldest Gymnasium and PettingZoo.
conformance: .venv/installed-dev .venv/floors
	PYTHONPATH=.venv/floors $(BIN)/pytest --quiet tests/envs/test_conformance.py

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# All tests with the oldest version of every dependency. It downloads gigabytes, so CI skips it.
floors: .venv/floors.txt
	$(PYTHON) -m venv --clear .venv/oldest
	.venv/oldest/bin/pip install --quiet --constraint $< --editable '.[dev]'
	.venv/oldest/bin/pytest --quiet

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

# Each dependency pinned to its lowest version.
.venv/floors.txt: pyproject.toml | $(BIN)/pip
	sed -n '/^dependencies/,/^]/s/^    "\(.*\)>=\([^,"]*\).*/\1==\2/p' $< > $@

# The two libraries whose users pin old versions.
.venv/floors: .venv/floors.txt
	rm -rf $@
	$(INSTALL) --no-deps --target $@ --constraint $< gymnasium pettingzoo
