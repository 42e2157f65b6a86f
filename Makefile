SHARED ?= ../shared
PYTHON ?= python3
VENV ?= .venv
# Outside the checkout, whose code would be run in place of the deployed egg.
SCRAPYD_HOME ?= $(HOME)/.local/state/aggregator-scrapyd
BIN := $(VENV)/bin
# Through the environment, so that no shell reads an address as a command.
export CRAWL_SEEDS := $(value SEEDS)

.PHONY: bytecode run serve demo-web scrapyd test-opensearch test lint format bench bench-directory bench-learn bench-plan bench-search bench-topics

run: $(VENV)/.installed
ifeq ($(value SEEDS),)
	@$(BIN)/python -m aggregator.demo
else
	@$(BIN)/scrapy crawl domains -a "seeds=$$CRAWL_SEEDS"
endif

serve: $(VENV)/.installed
	@$(BIN)/scrapy serve --open -s AGGREGATOR_OUTPUT=demo-output

demo-web: $(VENV)/.installed
	@$(BIN)/python -m aggregator.demo --serve

scrapyd: $(VENV)/.installed-dev
	@mkdir -p "$(SCRAPYD_HOME)"
	@test -e "$(SCRAPYD_HOME)/scrapyd.conf" || cp scrapyd.conf "$(SCRAPYD_HOME)"
	cd "$(SCRAPYD_HOME)" && exec "$(abspath $(BIN))/scrapyd" --pidfile=

test: bytecode
	$(BIN)/python -m pytest -n 4 $(ARGS)

test-opensearch: $(VENV)/.installed-dev
	$(BIN)/python -m pytest tests/export/opensearch_server.py $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

format: $(VENV)/.installed-dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

bench: bytecode $(VENV)-peers/.installed
	$(BIN)/python -m benchmarks.speed $(SHARED) --peers-python $(VENV)-peers/bin/python $(ARGS)

$(VENV)-peers/.installed:
	$(PYTHON) -m venv $(VENV)-peers
	$(VENV)-peers/bin/python -m pip install --quiet scrapy feedparser jieba 'crawlee[parsel]'
	@touch $@

bench-directory: bytecode
	$(BIN)/python -m benchmarks.directory $(SHARED) $(ARGS)

bench-learn: $(VENV)/.installed
	$(BIN)/python -m benchmarks.learning $(SHARED)
	$(BIN)/python -m benchmarks.proposals $(SHARED)

bench-plan: bytecode
	$(BIN)/python -m benchmarks.plan $(ARGS)

bench-search: $(VENV)/.installed
	$(BIN)/python -m benchmarks.search $(SHARED)

bench-topics: $(VENV)/.installed
	$(BIN)/python -m benchmarks.topics $(SHARED)

# As pip does for an installed package. Under PYTHONDONTWRITEBYTECODE each command would compile afresh.
bytecode: $(VENV)/.installed-dev
	@$(BIN)/python -m compileall -q aggregator

$(VENV)/.installed: requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --prefer-binary -r requirements.txt
	@touch $@

$(VENV)/.installed-dev: $(VENV)/.installed requirements-dev.txt
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --prefer-binary -r requirements-dev.txt
	@touch $@
