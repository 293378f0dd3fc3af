PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

ifneq ($(wildcard ../shared/data),)
export GDALAB_MIRROR ?= $(abspath ../shared/data)
endif

.PHONY: run test lint wheel-check bench

run: $(READY)
	$(BIN)/python -m gdalab.run $(ARGS)

test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

wheel-check: $(READY)
	bash .ci/check-wheel $(abspath $(BIN))/python

bench: $(READY)
	$(BIN)/python -m benchmarks.node

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[dev]'
	touch $@
