# Each target sets up what it needs. To choose the interpreter: make test PYTHON=python3.13
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP_INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt
TOOLS := $(CURDIR)/.tools
CONDA := $(firstword $(foreach name,micromamba mamba conda,$(shell command -v $(name))))

.PHONY: help demo install test lint bench mediamtx

help:
	@echo 'make demo     run the service on a simulated camera (options: ARGS="--port 8001")'
	@echo 'make install  set up $(VENV) with every extra'
	@echo 'make test     run the tests (options: ARGS="-k feed")'
	@echo 'make lint     check style and types'
	@echo 'make bench    measure accuracy and speed (options: ARGS="speed cameras"; HEBBTRACK_DATA names the real footage)'

demo: $(VENV)/.base
	$(BIN)/hebbtrack demo $(ARGS)

install: $(VENV)/.extras

test: install mediamtx
	PATH="$$PATH:$(TOOLS)/bin" $(BIN)/python -m pytest $(ARGS)

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

bench: install mediamtx
	PATH="$$PATH:$(TOOLS)/bin" $(BIN)/python -m benchmarks $(ARGS)

# The tests' RTSP server. Without it the other tests still run, and pytest lists those that it left out.
mediamtx:
	@if command -v mediamtx >/dev/null || [ -x "$(TOOLS)/bin/mediamtx" ]; then :; \
	elif [ -n "$(CONDA)" ] && \
		"$(CONDA)" create --yes --quiet --prefix "$(TOOLS)" --override-channels --channel conda-forge mediamtx; then :; \
	else echo 'The RTSP tests need MediaMTX: put it on the PATH, or install micromamba or conda and run this again.'; fi

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("hebbtrack needs Python 3.11 or newer: add PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP_INSTALL) --editable .
	@touch $@

$(VENV)/.extras: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP_INSTALL) --editable '.[features,classifiers,mqtt,detector,dev]'
	@touch $@ $(VENV)/.base
