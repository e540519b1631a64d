PYTHON ?= python3
BIN := .venv/bin
EXAMPLE := data/example

.PHONY: demo test tables wheel test-lowest test-live bench clean

demo: .venv/.base
	@$(BIN)/stylecode score $(EXAMPLE)/team_a.csv $(EXAMPLE)/system_y.csv --second $(EXAMPLE)/team_b.csv
	@echo; echo "The example is synthetic. To use stylecode yourself: . $(BIN)/activate"

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

tables: .venv/.base
	@$(BIN)/stylecode table table4 && echo
	@$(BIN)/stylecode table table6 && echo
	@$(BIN)/stylecode verify claims

# Install from a wheel and from a git URL, each outside the checkout, and use both.
wheel:
	PYTHON=$(PYTHON) sh tests/installed.sh

# The tests, on the oldest dependencies that pyproject.toml allows.
test-lowest: .venv/.base
	$(BIN)/pip install --quiet uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python build/lowest
	$(BIN)/uv pip install --quiet --python build/lowest --resolution lowest-direct -e '.[dev]'
	build/lowest/bin/pytest

# Needs a model server: see docs/experiments.md.
test-live: .venv/.dev
	$(BIN)/pytest -m live -s

bench: .venv/.bench
	$(BIN)/python -m compileall -q src
	$(BIN)/python benchmarks/run.py $(PARTS)

clean:
	rm -rf .venv build

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base .venv/.dev .venv/.bench: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet -e '.$(if $(filter base,$*),,[$*])'
	@$(BIN)/python -m compileall -q src
	@touch $@
