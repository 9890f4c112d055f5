PYTHON ?= python3
BIN := .venv/bin
# Needs Node.js. Prettier has no dependencies, so this version is all its lock.
PRETTIER := npx --yes prettier@3.10.3 --log-level warn

.PHONY: demo install test test-scaled-out format lint lock messages

demo: install
	$(BIN)/whowrote demo $(ARGS)

test: install
	$(BIN)/pytest $(ARGS)

# The same tests on PostgreSQL and Redis, which must be installed, and the faults that need them.
test-scaled-out: install
	$(BIN)/python -m tests.sites.services $(BIN)/pytest -m "not model and not browser and not same_everywhere" $(ARGS)

format: install
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(PRETTIER) --write static
	$(BIN)/djlint templates --reformat --quiet --warn

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(PRETTIER) --check static
	$(BIN)/djlint templates --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings

# Needs GNU gettext. Run it after changing what participants read, and again after translating.
messages: install
	$(BIN)/python manage.py makemessages --all --no-location --no-obsolete --ignore tests --ignore benchmarks
	$(BIN)/python manage.py compilemessages --ignore .venv

# Moves constraints.txt to the newest versions in the ranges. With UPGRADE= it changes only what a new range needs.
# CUDA's packages are left to torch, since they depend on which build of it is installed.
UPGRADE ?= --upgrade
lock:
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --fork-strategy fewest $(UPGRADE) \
		--no-python-downloads --no-annotate --custom-compile-command "make lock" --quiet --output-file constraints.txt
	grep -vE '^(cuda-|nvidia-|triton=)' constraints.txt > constraints.new
	mv constraints.new constraints.txt

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable ".[ml,dev]"
	touch $@
