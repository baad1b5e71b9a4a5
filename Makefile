PYTHON ?= python3
BIN := .venv/bin
BENCH := .venv-bench/bin
Q ?= when are default parameter values evaluated
# Taken as typed, so that a dollar sign stays one.
export override Q := $(value Q)

.PHONY: docs demo test test-all lint groups live bench soak

demo: .venv/.demo
	@$(BIN)/python examples/demo.py "$$Q"

# CI skips nothing, so there this is `test-all`.
test: QUICK := $(if $(OPENCLAW_TOOLS_NO_SKIPS),,--quick)
test test-all: .venv/.dev
	@$(BIN)/python -m compileall -q openclaw_tools integrations
	$(BIN)/pytest -n 2 --dist loadfile $(QUICK)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.dev
	$(BIN)/python -m scripts.api_reference > docs/api.md

# Vendors' SDKs and the notebook runner, without which their tests are skipped.
groups: .venv/.dev
	$(BIN)/pip install --quiet --group oracles --group notebooks

# One real search for each provider that has a key or needs none; the cassettes are recorded anew.
live: .venv/.dev
	OPENCLAW_TOOLS_LIVE=1 $(BIN)/pytest --force-enable-socket --record-mode=rewrite \
		tests/test_cassettes.py tests/native/test_passthrough_cassette.py

# About five minutes. PART=reading runs one part in full, and PART=all every one.
bench: .venv-bench/.ready $(if $(filter all browser,$(PART)),.venv-crawl4ai/.ready)
	$(BENCH)/python -m benchmarks.run $(PART) --chart docs/throughput.svg

soak: .venv/.dev
	$(BIN)/python -W error -m benchmarks.soak

.PRECIOUS: %/bin/python
%/bin/python:
	$(PYTHON) -m venv $*
	$@ -m pip install --quiet "pip>=25.1"

.venv/.demo: pyproject.toml | $(BIN)/python
	@echo "Installing into .venv ..."
	@$(BIN)/pip install --quiet --editable ".[langchain,llamaindex]"
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[dev]"
	@touch $@ .venv/.demo

.venv-bench/.ready: pyproject.toml | $(BENCH)/python
	$(BENCH)/pip install --quiet --editable ".[all]" --group bench
	$(BENCH)/python -m compileall -q openclaw_tools integrations
	@touch $@

# Crawl4AI pins packages that the other peers need in other versions.
.venv-crawl4ai/.ready: | .venv-crawl4ai/bin/python
	.venv-crawl4ai/bin/pip install --quiet crawl4ai psutil
	@touch $@
