PYTHON ?= python3
BIN := .venv/bin
ifeq ($(OS),Windows_NT)
BIN := .venv/Scripts
endif

# The tests start hundreds of Python processes, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup run test test-slow test-all test-team test-wheel lint

setup: .venv/run.stamp .venv/dev.stamp

# make run ARGS="--port 8001"
run: .venv/run.stamp
	$(BIN)/blocktalk serve $(ARGS)

# make test ARGS="tests/annotator -k import"
test: CHOSEN = -m "not slow"
test-slow: CHOSEN = -m slow
test test-slow test-all: setup
	$(BIN)/python -m tests.chromium
	$(BIN)/python -m pytest -n 3 --dist loadfile --no-loadscope-reorder $(CHOSEN) $(ARGS)

# The tests that depend on the database or the broker, on a PostgreSQL and a Redis that it starts.
test-team: setup
	$(BIN)/python -m tests.services $(MAKE) test-all ARGS="-m stored $(ARGS)"

# The main job, on a wheel installed with nothing but its own requirements and run outside the checkout.
test-wheel: setup
	$(BIN)/python -m pip wheel --quiet --disable-pip-version-check --no-deps -w .venv/wheel/dist .
	$(PYTHON) -m venv --clear --without-pip .venv/wheel/env
	$(BIN)/python -m pip --python .venv/wheel/env install --quiet --disable-pip-version-check --no-compile \
		-r requirements.txt .venv/wheel/dist/*.whl
	BLOCKTALK_TEST_COMMAND=$(abspath .venv/wheel/env/$(notdir $(BIN))/blocktalk) \
		$(MAKE) test ARGS="-n 0 tests/browser/test_main_job.py -k demo"

lint: setup node_modules/.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	npm run --silent check

.venv/run.stamp: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Blocktalk needs Python 3.11 or later. Name one: make PYTHON=python3.12 ...")'
	@echo "Installing into .venv. The first time takes about a minute."
	@$(BIN)/python -m pip --version >/dev/null 2>&1 || $(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt -e .
	@touch $@

.venv/dev.stamp: requirements-dev.txt .venv/run.stamp
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	@touch $@

node_modules/.stamp: package-lock.json
	npm ci --no-audit --no-fund
	@touch $@
