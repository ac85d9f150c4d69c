PYTHON ?= python3
BIN := .venv/bin
READY := .venv/installed
# Test processes share the cores; BLAS threads on top of that only slow them down.
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
SPREAD ?= -n auto --dist loadscope
PYTEST := $(ONE_THREAD) $(BIN)/pytest -q $(SPREAD)
LOWEST := .venv/lowest

.PHONY: demo lab book slides test test-slow test-lowest lint bench

demo: $(READY)
	$(BIN)/grader demo

lab: $(READY)
	$(BIN)/grader lab

book: $(READY)
	$(BIN)/grader book

slides: $(READY)
	$(BIN)/grader slides

# nbval starts the kernel named python3, which must be this environment's.
test test-slow: export PATH := $(CURDIR)/$(BIN):$(PATH)

test: $(READY)
	$(PYTEST)
	$(PYTEST) --nbval solutions/*.ipynb
	$(PYTEST) --nbval-lax notebooks/*.ipynb

test-slow: $(READY)
	$(PYTEST) -m slow

# The fast tests, at the lowest version of each dependency that pyproject.toml allows.
test-lowest: $(READY)
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --compile-bytecode \
		--resolution lowest-direct --extra dask -r pyproject.toml
	$(BIN)/uv pip install --quiet --python $(LOWEST) hypothesis playwright pytest-xdist
	$(BIN)/uv pip install --quiet --python $(LOWEST) --no-deps -e .
	PATH="$(CURDIR)/$(LOWEST)/bin:$$PATH" $(ONE_THREAD) $(LOWEST)/bin/pytest -q $(SPREAD)

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/grader build --check

bench: $(READY)
	$(BIN)/python -m benchmarks

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'Python 3.11 or later is needed.')"
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps -e .
	touch $@
