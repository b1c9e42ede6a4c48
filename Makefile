BIN := .venv/bin
BOOK_TOOLS := .venv/requirements.installed
TEST_TOOLS := .venv/requirements-test.installed
BIOME := tools/biome/node_modules/.bin/biome
PORT ?= 8000
PYTEST := $(BIN)/pytest -q -ra -n auto
export OPENBLAS_NUM_THREADS ?= 1

NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
# An existing .venv is kept unless it is too old, or PYTHON names another version.
VENV_FITS := $(shell $(BIN)/python $(NEW_ENOUGH) && \
	[ "$$($(BIN)/python -V)" = "$$($(or $(PYTHON),$(BIN)/python) -V 2>&1)" ] && echo yes)
PYTHON ?= python3

.PHONY: book serve pdf test lint lab page shots bench clean venv

book: $(BOOK_TOOLS)
	$(BIN)/jupyter-book build --warningiserror --keep-going .
	@echo "Read file://$(CURDIR)/_build/html/index.html, or run 'make serve' to have your answers marked too."

serve: book
	$(BIN)/python -m http.server --bind 127.0.0.1 --directory _build/html $(PORT)

pdf: export PRML_NB_PDF := prml-checked.pdf
pdf: $(TEST_TOOLS) book
	$(BIN)/python -m tools.pdf _build/html/$(PRML_NB_PDF)

test: lint book
	$(PYTEST) --dist worksteal --doctest-modules src tests
	$(PYTEST) --dist loadscope --nbval --nbval-current-env book

lint: $(TEST_TOOLS) $(BIOME)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIOME) lint --error-on-warnings

lab: $(BOOK_TOOLS)
	$(BIN)/jupyter lab --allow-root book/index.ipynb

page: $(BOOK_TOOLS)
	@$(BIN)/python -m tools.page "$(or $(PAGE),$(error Name a page: PAGE=book/index.ipynb))"

shots: $(TEST_TOOLS)
	@$(BIN)/python -m tools.shots "$(or $(PAGE),$(error Name a page: PAGE=book/index.ipynb))" $(if $(PHONE),--phone)

bench: $(TEST_TOOLS) book
	$(BIN)/python -m benchmarks.reader
	$(BIN)/python -m benchmarks.checker
	$(BIN)/python -m benchmarks

clean:
	rm -rf _build

venv:
	@$(PYTHON) $(NEW_ENOUGH) || { \
		echo "The book needs Python 3.11 or later, but '$(PYTHON) -V' says: $$($(PYTHON) -V 2>&1)"; \
		echo "Name a newer one, as in: make $(MAKECMDGOALS) PYTHON=python3.12"; exit 1; } >&2
	$(PYTHON) -m venv --clear .venv

$(BOOK_TOOLS): requirements.txt $(if $(VENV_FITS),,venv)
	@test -x $(BIN)/pip || $(BIN)/python -m ensurepip --default-pip
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements.txt
	touch $@

$(TEST_TOOLS): requirements-test.txt $(BOOK_TOOLS)
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements-test.txt
	touch $@

$(BIOME): tools/biome/package-lock.json
	npm ci --prefix tools/biome --ignore-scripts --no-audit --no-fund
	touch $@
