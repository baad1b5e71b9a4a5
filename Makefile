PYTHON ?= python3
BIN := .venv/bin
Q ?= how do context managers work
export Q

.PHONY: demo test lint

demo: .venv/.demo
	@$(BIN)/python examples/demo.py "$$Q"

test: .venv/.dev
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.demo: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[langchain,llamaindex]"
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[dev]"
	@touch $@ .venv/.demo
