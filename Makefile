PYTHON ?= python3
BIN := .venv/bin
READY := .venv/installed
# Test processes share the cores; BLAS threads on top of that only slow them down.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist loadscope

.PHONY: demo lab test test-slow lint bench

demo: $(READY)
	$(BIN)/grader demo

lab: $(READY)
	$(BIN)/jupyter lab notebooks

# nbval starts the kernel named python3, which must be this environment's.
test test-slow: export PATH := $(CURDIR)/$(BIN):$(PATH)

test: $(READY)
	$(PYTEST)
	$(PYTEST) --nbval solutions/*.ipynb
	$(PYTEST) --nbval-lax notebooks/*.ipynb

test-slow: $(READY)
	$(PYTEST) -m slow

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
