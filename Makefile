# Every target sets up what it needs in .venv. Only Python 3.11+ and make are required.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
QUIETLY := --quiet --disable-pip-version-check
INSTALL := $(BIN)/python -m pip install $(QUIETLY) --constraint constraints.txt

.PHONY: demo serve test test-postgres test-wheel test-oldest check-wheels lint format

demo: $(VENV)/.installed
	$(BIN)/tegata demo

# Options go in ARGS, as in: make serve ARGS="--port 8080 --modality face"
serve: $(VENV)/.installed-server
	$(BIN)/tegata serve $(ARGS)

test: $(VENV)/.installed-dev
	$(BIN)/pytest

# The same tests with a throwaway PostgreSQL on loopback, which Debian's pg_virtualenv starts and removes.
test-postgres: $(VENV)/.installed-dev
	TEGATA_TEST_POSTGRES=postgresql:// pg_virtualenv -t -o log_min_messages=panic $(BIN)/pytest

# The demo as a user gets it: from the wheel, without extras, in a new environment outside the checkout.
test-wheel: | $(BIN)/pip
	set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	$(BIN)/python -m pip wheel $(QUIETLY) --no-deps --wheel-dir "$$scratch" .; \
	$(PYTHON) -m venv "$$scratch/venv"; \
	"$$scratch/venv/bin/python" -m pip install $(QUIETLY) --constraint constraints.txt "$$scratch"/*.whl; \
	cd "$$scratch"; venv/bin/tegata demo

test-oldest check-wheels: $(VENV)/.installed-dev
	PATH="$(abspath $(BIN)):$$PATH" .ci/$@

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

format: $(VENV)/.installed-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Tegata needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.installed-server: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[server]'
	@touch $(VENV)/.installed $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[dev]'
	@touch $(VENV)/.installed $(VENV)/.installed-server $@
