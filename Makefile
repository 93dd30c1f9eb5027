PYTHON ?= python3
MACHINE ?= cpu-large
NODE ?= /usr/bin/node

BIN := .venv/bin
INSTALLED := .venv/.installed
DEV_INSTALLED := .venv/.dev-installed
AGENTS := .venv/agents
DEMO := data/demo

# Compiling every module is most of pip's time; Python compiles those in use as it meets them.
unexport PYTHONDONTWRITEBYTECODE
PIP_INSTALL := $(BIN)/python -m pip install --quiet --no-compile -r requirements.txt

.PHONY: demo eval install test test-agents lint bench submission

# One miss in so few groups fails the gates, so here only an error (status 2) is a failure.
demo: $(DEMO)/public_manifest.csv | $(INSTALLED)
	$(BIN)/hdrgroup group $(DEMO)/images --out $(DEMO)/predictions.csv
	$(BIN)/hdrgroup eval $(DEMO) splits.draws=10 || [ $$? = 1 ]
	@echo "Next, sort a shoot of your own: $(BIN)/hdrgroup group FOLDER --out shoot.csv"

eval: $(INSTALLED)
	@$(BIN)/hdrgroup eval $(if $(DATA),"$(DATA)") $(ARGS)

install: $(INSTALLED)

test: $(DEV_INSTALLED)
	$(BIN)/pytest --numprocesses=auto --dist=worksteal $(ARGS)

test-agents: $(DEV_INSTALLED) $(AGENTS)/.installed
	tests/agents/real/isolated "$(AGENTS)" "$(NODE)" $(ARGS)

lint: $(DEV_INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/hdrgroup objective check

bench: $(if $(DATA),,$(DEMO)/public_manifest.csv) | $(INSTALLED)
	$(BIN)/hdrgroup bench "$(or $(DATA),$(DEMO))" $(ARGS)

submission: $(INSTALLED)
	$(BIN)/hdrgroup submission --image "$(IMAGE)" --email "$(EMAIL)" --machine "$(MACHINE)"

$(DEMO)/public_manifest.csv: | $(INSTALLED)
	$(BIN)/hdrgroup data render $(DEMO) --groups 40 --seed 1001

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Python 3.11 or later is needed, as in: make PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv .venv

# solution.py writes no bytecode, so `doctor` also serves to compile what it imports.
$(INSTALLED): pyproject.toml requirements.txt | $(BIN)/python
	@echo "Installing into .venv"
	$(PIP_INSTALL) --editable .
	$(BIN)/hdrgroup doctor
	@touch $@

$(DEV_INSTALLED): $(INSTALLED)
	$(PIP_INSTALL) --editable ".[dev]"
	@touch $@

# npm does not finish resolving DeepSeek Harness's peers, so package.json lists them.
$(AGENTS)/.installed: tests/agents/real/package.json | $(BIN)/python
	mkdir -p $(AGENTS)
	cp $< $(AGENTS)
	npm install --prefix $(AGENTS) --legacy-peer-deps --ignore-scripts --no-audit --no-fund
	@touch $@
