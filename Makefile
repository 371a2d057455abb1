PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup run test test-postgresql test-loaders lint format messages bench

setup: .venv/.installed

.venv/.installed: pyproject.toml
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

run: setup
	$(BIN)/batao serve --demo

test: setup
	$(BIN)/pytest --numprocesses=3 $(ARGS)

test-postgresql: setup
	TEST_DATABASE=postgresql $(BIN)/pytest --numprocesses=3 $(ARGS)

# lhotse needs PyTorch, so it has an environment of its own. It imports urllib3 unasked.
LOADERS ?= .venv/loaders
test-loaders: setup
	test -d $(LOADERS) || $(PYTHON) -m venv $(LOADERS)
	$(LOADERS)/bin/python -m pip install --quiet torch==2.13.0 lhotse==1.33.0 urllib3==2.8.1
	LOADERS_PYTHON=$(abspath $(LOADERS))/bin/python $(BIN)/pytest tests/releases/loaders/with_lhotse.py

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

# The editor's waveform library, as its makers released it.
WAVESURFER := 8.1.2
VENDOR := collector/transcripts/static/vendor/wavesurfer
.PHONY: vendor
vendor:
	rm -rf $(VENDOR) && mkdir -p $(VENDOR)
	cd $(VENDOR) && npm pack --silent wavesurfer.js@$(WAVESURFER) && tar xzf *.tgz \
		&& mv package/LICENSE package/dist/wavesurfer.esm.js . && rm -r package *.tgz
	echo "wavesurfer.js $(WAVESURFER)" > $(VENDOR)/VERSION
