PYTHON ?= python3
BIN := .venv/bin
BOOK_TOOLS := .venv/requirements.installed
TEST_TOOLS := .venv/requirements-test.installed
PYTEST := $(BIN)/pytest -q -ra -n auto
export OPENBLAS_NUM_THREADS ?= 1

.PHONY: book test lint lab page shots bench clean

book: $(BOOK_TOOLS)
	$(BIN)/jupyter-book build --warningiserror --keep-going .
	@echo "Open file://$(CURDIR)/_build/html/index.html"

test: lint book
	$(PYTEST) --dist worksteal --doctest-modules src tests
	$(PYTEST) --dist loadscope --nbval --nbval-current-env book

lint: $(TEST_TOOLS)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

lab: $(BOOK_TOOLS)
	$(BIN)/jupyter lab book

page: $(BOOK_TOOLS)
	@$(BIN)/python -m tools.page "$(or $(PAGE),$(error Name a page: PAGE=book/index.ipynb))"

shots: $(TEST_TOOLS)
	@$(BIN)/python -m tools.shots "$(or $(PAGE),$(error Name a page: PAGE=book/index.ipynb))" $(if $(PHONE),--phone)

bench: $(TEST_TOOLS) book
	$(BIN)/python -m benchmarks.reader
	$(BIN)/python -m benchmarks

clean:
	rm -rf _build

$(BOOK_TOOLS): requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements.txt
	touch $@

$(TEST_TOOLS): requirements-test.txt $(BOOK_TOOLS)
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements-test.txt
	touch $@
