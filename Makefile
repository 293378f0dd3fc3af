PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
NEIGHBOR := .venv-neighbor
CONDA ?= $(firstword $(shell which micromamba mamba conda 2>/dev/null))

ifneq ($(wildcard ../shared/data),)
export GDALAB_MIRROR ?= $(abspath ../shared/data)
endif

.PHONY: run test neighbor-env test-neighbor gpu lint wheel-check bench results

run: $(READY)
	$(BIN)/python -m gdalab.run $(ARGS)

test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 $(ARGS)

neighbor-env: $(NEIGHBOR)/.ready

test-neighbor: neighbor-env
	OMP_NUM_THREADS=1 $(NEIGHBOR)/bin/python -c 'import pyg_lib'
	OMP_NUM_THREADS=1 $(NEIGHBOR)/bin/python -m pytest tests/scale/test_neighbors.py $(ARGS)

gpu: $(READY)
	$(BIN)/python -c 'import sys, torch; sys.exit(None if torch.cuda.is_available() else "PyTorch finds no CUDA GPU")'
	$(BIN)/python -m pytest tests/scale/test_gpu.py
	$(BIN)/python -m benchmarks.gpu

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

wheel-check: $(READY)
	bash .ci/check-wheel $(abspath $(BIN))/python

bench: $(READY)
	for name in paths own_data sweeps node graph large; do $(BIN)/python -m benchmarks.$$name || exit; done
	$(BIN)/python -m benchmarks.baselines $(if $(PEER),--peer $(PEER))

results: $(READY)
	$(BIN)/python -m benchmarks.results

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[dev]'
	touch $@

# pyg-lib is not on PyPI, and its conda-forge build fixes the version of PyTorch.
$(NEIGHBOR)/.ready: pyproject.toml constraints.txt
	$(or $(CONDA),$(error make neighbor-env needs micromamba, mamba or conda)) create --yes --quiet \
		--prefix $(abspath $(NEIGHBOR)) --override-channels --channel conda-forge \
		python=3.11 'pytorch=2.7.1=cpu*' pyg-lib=0.4.0 pip
	grep -v '^torch==' constraints.txt > $(NEIGHBOR)/constraints.txt
	$(NEIGHBOR)/bin/python -m pip install --quiet --no-compile --constraint $(NEIGHBOR)/constraints.txt --editable . hypothesis pytest
	touch $@
