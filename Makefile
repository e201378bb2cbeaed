PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench system

# Each run gets a new directory, because a checkpoint is never overwritten.
demo: .venv/installed
	@out=out/demo; n=1; while [ -e "$$out" ]; do n=$$((n + 1)); out=out/demo-$$n; done; \
	echo "learned-shader train nebula -o $$out"; \
	$(BIN)/learned-shader train nebula -o "$$out"

test: .venv/installed-dev
	@sh tools/system-packages.sh test
	$(BIN)/pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/installed-peers
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/quality.py

system:
	@PYTHON="$(PYTHON)" sh tools/system-packages.sh run

$(BIN)/pip: | system
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip system
	@echo "Installing learned-shader and its Python dependencies into .venv"
	$(BIN)/pip install --quiet --editable ".[all]"
	@touch $@

.venv/installed-%: .venv/installed
	@echo "Installing the Python packages of the '$*' extra into .venv"
	$(BIN)/pip install --quiet --editable ".[all,$*]"
	@touch $@
