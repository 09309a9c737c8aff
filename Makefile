# Every target sets up what it needs in .venv. It takes Python 3.14 or later and a C compiler.

PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
COMPILED := setup.py $(shell find sklearn_osh -name '*.pyx' -o -name '*.px[di]' -o -name '*.h')
export PATH := $(BIN):$(PATH)

.PHONY: demo test lint bench docs sanitize clean

demo: $(VENV)/.with-data
	$(BIN)/python examples/demo.py

test: $(VENV)/.with-dev
	$(BIN)/python -m pytest $(ARGS)

lint: $(VENV)/.with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint sklearn_osh
	$(BIN)/mypy

# make bench ONLY="coil digits" keeps the workloads that match any of the words.
bench: $(VENV)/.with-bench
	$(BIN)/python -m benchmarks.race $(ARGS) $(ONLY)

docs: $(VENV)/.with-docs
	$(BIN)/python -m sphinx -W --keep-going -b html docs build/html

# The tests on a copy built with bounds checks and AddressSanitizer. Needs GCC on Linux.
sanitize: $(VENV)/.with-dev
	rm -rf build/sanitize && mkdir -p build/sanitize
	tar -c --exclude='*.so' sklearn_osh tests setup.py pyproject.toml README.rst | tar -xC build/sanitize
	cd build/sanitize && SKLEARN_OSH_CHECKED=1 $(BIN)/python setup.py -q build_ext -i
	cd build/sanitize && ASAN_OPTIONS=detect_leaks=0 \
		LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
		$(BIN)/python -m pytest tests --capture=sys $(ARGS)

clean:
	rm -rf build dist *.egg-info docs/gallery docs/generated $(VENV)/.with-*
	find sklearn_osh -name '*.so' -delete

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

# Compiles the package in place, and installs it with one of its extras.
$(VENV)/.with-%: $(COMPILED) pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install -q -e '.[$*]'
	touch $@
