PYTHON ?= python3
BIN := .venv/bin

# The demo and the tests start gnusmail many times, which is slow without cached bytecode.
unexport PYTHONDONTWRITEBYTECODE

# Like pip, uv then trusts the certificates that the system does.
UV := $(BIN)/uv --system-certs --no-python-downloads --quiet

.PHONY: demo test test-platforms test-lowest reference

demo: .venv/.base
	$(BIN)/gnusmail demo

test: .venv/.everything
	sh tests/system-packages.sh
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n auto --dist worksteal

# The upgrade tests' first release is built beforehand, since on Python 3.14 it would need compilers.
test-platforms: .venv/.everything build/newest/.installed
	sh tests/system-packages.sh
	$(BIN)/python -c "from tests.support.builds import released_python; released_python()"
	$(BIN)/pytest -q tests/platforms/test_wheels.py tests/platforms/test_installers.py
	sh tests/platforms/windows.sh
	build/newest/bin/pytest -q -n auto --dist worksteal

# The suite with the lowest version that pyproject.toml allows of each library. Use Python 3.11.
test-lowest: .venv/.everything
	sh tests/system-packages.sh
	$(UV) venv --clear --python $(BIN)/python build/lowest
	$(UV) pip install --python build/lowest --resolution lowest-direct --editable ".[desktop,fit,lab]"
	$(UV) pip install --python build/lowest --editable ".[test]"
	build/lowest/bin/pytest -q -n auto --dist worksteal

reference: .venv/.base
	$(BIN)/python docs/make_reference.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.everything: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[desktop,lab,test]"
	touch $@ .venv/.base

build/python3.14:
	sh tests/platforms/conda-forge.sh $@ python=3.14

build/newest/.installed: pyproject.toml | build/python3.14 .venv/.everything
	$(UV) venv --clear --python build/python3.14/bin/python build/newest
	$(UV) pip install --python build/newest --editable ".[desktop,lab,test]"
	touch $@
