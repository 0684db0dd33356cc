MIN_PYTHON := $(shell cat .python-version)
PYTHON ?= $(shell python$(MIN_PYTHON) -c '' 2>/dev/null && echo python$(MIN_PYTHON) || echo python3)
# The extras that the tests install. Add hdf5 to build h5py and run its tests.
EXTRAS ?= deep,cluster
TEST_STAMP := .venv/installed-test-$(EXTRAS)
BIN := .venv/bin
# The page is built when the package is installed, so a change to it installs again.
INPUTS := pyproject.toml hatch_build.py web/package-lock.json web/index.html $(shell find web/src -type f)

CHECK_VERSION := import sys; sys.exit(sys.version_info[:2] < tuple(map(int, "$(MIN_PYTHON)".split("."))))
# sys.version has the build date and compiler, so it differs between two builds of one release.
PRINT_IDENTITY := import os, sys; print(sys.version, os.path.realpath(sys.base_prefix))
GENERATE_API_TYPES := $(BIN)/python -m sonomap.server.openapi \
	| npm --prefix web run --workspace codegen generate --
# The first release with --group.
MIN_PIP := 25.1

.PHONY: run test lint api-types browser check-python

run: .venv/installed
	$(BIN)/sonomap $(if $(SOURCE),open "$$SOURCE",demo) $(ARGS)

test: $(TEST_STAMP) browser
	cd web && npm test
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: $(TEST_STAMP)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	cd web && npm run check
	$(GENERATE_API_TYPES) --check

# Run this after a change to the server's routes or models, and commit web/src/api/schema.ts.
api-types: $(TEST_STAMP)
	$(GENERATE_API_TYPES)

check-python:
	@$(PYTHON) -c '$(CHECK_VERSION)' 2>/dev/null || { \
		echo "sonomap requires Python $(MIN_PYTHON) or newer, but PYTHON=$(PYTHON) is" \
			"$$($(PYTHON) --version 2>/dev/null || echo not installed)." \
			"Install it, then run: make $(MAKECMDGOALS) PYTHON=python$(MIN_PYTHON)" >&2; \
		exit 1; }

# This recipe always runs. It replaces a .venv that is broken or was made by another interpreter.
.venv/pyvenv.cfg: check-python
	@if [ "$$($(BIN)/python -c '$(PRINT_IDENTITY)' 2>/dev/null)" != "$$($(PYTHON) -c '$(PRINT_IDENTITY)')" ] \
		|| ! $(BIN)/python -c 'import pip' 2>/dev/null; then \
		echo "Creating .venv with $$($(PYTHON) --version)"; \
		$(PYTHON) -m venv --clear .venv; \
	fi

.venv/installed: $(INPUTS) .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(TEST_STAMP): $(INPUTS) .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet "pip>=$(MIN_PIP)"
	$(BIN)/python -m pip install --quiet --editable ".[$(EXTRAS)]" --group test
	touch $@ .venv/installed

browser: $(TEST_STAMP)
	@if command -v chromium >/dev/null || command -v chromium-browser >/dev/null; then :; \
	elif grep -qs '^ID=debian' /etc/os-release; then \
		sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); \
		$$sudo apt-get update -qq && $$sudo apt-get install -y -qq --no-install-recommends chromium; \
	else $(BIN)/playwright install chromium; fi
