PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup run test lint format messages bench

setup: .venv/.installed

.venv/.installed: pyproject.toml
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

run: setup
	$(BIN)/batao serve --demo

test: setup
	$(BIN)/pytest --numprocesses=2 $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: setup
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

# Needs GNU gettext. Run it after changing a text or a translation.
messages: setup
	$(BIN)/python -m tests.messages

bench: setup
	$(BIN)/python -m pip install --quiet --editable ".[dev,bench]"
	$(BIN)/python -m tests.benchmarks $(ONLY)
