PYTHON ?= python3
BIN := .venv/bin
INSTALL := -m pip install --quiet --constraint constraints.txt

.PHONY: setup run test test-postgresql test-loaders lint format messages bench constraints

setup: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/python $(INSTALL) --editable ".[dev]"
	touch $@

# Renews constraints.txt for every Python and platform. With no option, it changes only what
# pyproject.toml forces. UPGRADE="django pillow" takes their newest versions, UPGRADE=all everyone's.
# pip is left out, so that an installation keeps its own.
UPGRADES = $(if $(filter all,$(UPGRADE)),--upgrade,$(addprefix --upgrade-package=,$(UPGRADE)))
constraints:
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "uv>=0.14"
	printf '%s\n' $(LOADER_PACKAGES) | $(BIN)/uv pip compile pyproject.toml - --quiet $(UPGRADES) \
		--all-extras --universal --python-version 3.11 --fork-strategy fewest --no-emit-package pip \
		--no-annotate --custom-compile-command "make constraints" --output-file constraints.txt

run: setup
	$(BIN)/batao serve --demo

# Tests start hundreds of processes. With this set, each would compile Batao and the tests again.
unexport PYTHONDONTWRITEBYTECODE
# Or a model's idle threads would spin, on cores that other tests are waiting for.
test test-postgresql: export OMP_WAIT_POLICY = PASSIVE

# More processes than cores, since a test that drives a browser or a server waits a third of its time.
test: setup
	$(BIN)/pytest --numprocesses=4 --dist=worksteal -m "not long" $(ARGS)

test-postgresql: setup
	TEST_DATABASE=postgresql $(BIN)/pytest --numprocesses=4 --dist=worksteal $(ARGS)

# lhotse and the newest datasets need PyTorch, so they have an environment of their own. lhotse
# imports urllib3 unasked. torchcodec needs FFmpeg, and its later wheels need PyTorch's CUDA build.
LOADERS ?= .venv/loaders
LOADER_PACKAGES := lhotse "torch~=2.13.0" urllib3
test-loaders: setup
	test -d $(LOADERS) || $(PYTHON) -m venv $(LOADERS)
	$(LOADERS)/bin/python $(INSTALL) $(LOADER_PACKAGES)
	$(LOADERS)/bin/python -m pip install --quiet --upgrade "datasets[audio]>=5" "torchcodec~=0.13.0"
	LOADERS_PYTHON=$(abspath $(LOADERS))/bin/python $(BIN)/pytest tests/collector/releases/loaders/with_*.py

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
	$(BIN)/python -m tests.support.messages

bench: setup
	$(BIN)/python $(INSTALL) --editable ".[dev,bench]"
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
