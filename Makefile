PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

ifneq ($(wildcard ../shared/data),)
export GDALAB_MIRROR ?= $(abspath ../shared/data)
endif

.PHONY: run test lint wheel-check bench results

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
	for name in node graph own_data sweeps; do $(BIN)/python -m benchmarks.$$name || exit; done

results: $(READY)
	$(BIN)/python -m benchmarks.results

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[dev]'
	touch $@
