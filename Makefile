# Every target sets up what it needs in .venv. It takes Python 3.10 or later and a C compiler.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
COMPILED := setup.py $(shell find sklearn_osh -name '*.pyx' -o -name '*.px[di]' -o -name '*.h')

.PHONY: demo test lint bench docs sanitize clean

demo: $(VENV)/.built $(VENV)/.extra-data
	$(BIN)/python examples/demo.py

test: $(VENV)/.built $(VENV)/.extra-test
	$(BIN)/python -m pytest $(ARGS)

lint: $(VENV)/.built $(VENV)/.extra-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(abspath $(BIN)):$$PATH" cython-lint sklearn_osh
	$(BIN)/mypy

# make bench ONLY="coil digits" keeps the workloads that match any of the words.
bench: $(VENV)/.built $(VENV)/.extra-bench
	$(BIN)/python -m benchmarks.race $(ARGS) $(ONLY)

docs: $(VENV)/.built $(VENV)/.extra-docs
	$(BIN)/python -m sphinx -W --keep-going -b html docs build/html

# The tests on a copy built with bounds checks and AddressSanitizer. Needs GCC on Linux.
sanitize: $(VENV)/.built $(VENV)/.extra-test
	rm -rf build/sanitize && mkdir -p build/sanitize
	tar -c --exclude='*.so' sklearn_osh tests setup.py pyproject.toml README.rst | tar -xC build/sanitize
	cd build/sanitize && SKLEARN_OSH_CHECKED=1 $(abspath $(BIN))/python setup.py -q build_ext -i
	cd build/sanitize && ASAN_OPTIONS=detect_leaks=0 \
		LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
		$(abspath $(BIN))/python -m pytest tests --capture=sys $(ARGS)

clean:
	rm -rf build dist *.egg-info docs/gallery docs/generated $(VENV)/.built
	find sklearn_osh -name '*.so' -delete

$(VENV)/.tools:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q 'setuptools>=77' 'Cython>=3.1' 'scipy>=1.11'
	touch $@

$(VENV)/.built: $(COMPILED) pyproject.toml | $(VENV)/.tools
	$(BIN)/python -m pip install -q --no-build-isolation -e .
	touch $@

$(VENV)/.extra-%: pyproject.toml | $(VENV)/.built
	$(BIN)/python -m pip install -q 'sklearn-osh[$*]'
	touch $@
