PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo install test test-scaled-out lint messages

demo: install
	$(BIN)/whowrote demo $(ARGS)

test: install
	$(BIN)/pytest $(ARGS)

# The same tests on PostgreSQL and Redis, which must be installed, and the faults that need them.
test-scaled-out: install
	$(BIN)/python -m tests.sites.services $(BIN)/pytest -m "not model and not browser and not same_everywhere" $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings

# Needs GNU gettext. Run it after changing what participants read, and again after translating.
messages: install
	$(BIN)/python manage.py makemessages --all --no-location --no-obsolete --ignore tests --ignore benchmarks
	$(BIN)/python manage.py compilemessages --ignore .venv

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --editable ".[ml,dev]"
	touch $@
