PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: run serve test test-slow test-opensearch test-installs quality lint bundle lock

# Crawl and search the sample sites, or real ones: make run SEEDS=https://example.cn QUERY=招生
run: $(READY)
	@$(BIN)/python demo/run.py

# The search page over the sample sites
serve: $(READY)
	@$(BIN)/python demo/run.py --serve

test: $(READY)
	$(BIN)/pytest -n 3 -m "not slow and not opensearch" $(ARGS)

test-slow: $(READY)
	$(BIN)/pytest -n 3 -m "slow and not opensearch" $(ARGS)

# OPENSEARCH_HOME is an installation, from which the tests start their own nodes.
test-opensearch: $(READY)
	@test -x "$(OPENSEARCH_HOME)/bin/opensearch" || { echo "Set OPENSEARCH_HOME first."; exit 1; }
	$(BIN)/pytest -m opensearch $(ARGS)

# It downloads packages, and needs `unshare` and `ip`: make test-installs PYTHONS="python3.11 python3.14"
test-installs: $(READY)
	scripts/test-installs.sh $(or $(PYTHONS),$(PYTHON))

# DATA is a folder of the labelled sets that docs/benchmarks.md lists.
quality: $(READY)
	@test -d "$(DATA)" || { echo "Name the labelled data: make quality DATA=FOLDER"; exit 1; }
	$(BIN)/python -m benchmarks.quality "$(DATA)" $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# For a server with no internet: make bundle PYTHON_VERSION=3.12 ARCH=aarch64 EXTRAS=render,ocr
bundle: $(READY)
	@$(BIN)/python scripts/bundle.py $(addprefix --python=,$(PYTHON_VERSION)) $(addprefix --arch=,$(ARCH)) --extras="$(EXTRAS)"

# Run it after changing the dependencies in pyproject.toml.
lock:
	$(BIN)/uv pip compile pyproject.toml --extra dev --extra mcp --extra ocr --extra opensearch --extra render --universal --python-version 3.11 \
		--no-header --no-annotate --quiet -o requirements.txt

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements.txt
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps -e .
	touch $@
