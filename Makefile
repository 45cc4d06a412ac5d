PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
PACKAGES := answers api cli database ingest model parsers queries reports service settings web
DEMO := $(BIN)/poolwatch sql --db demo.duckdb

.PHONY: compiled demo test lint kafka soak bench docs

demo: $(INSTALLED)
	@rm -f demo.duckdb demo.duckdb.wal
	@$(BIN)/poolwatch load --config examples/demo.toml --db demo.duckdb
	@printf '\nGroups that starved for a minute or more:\n\n'
	@$(DEMO) starved_groups
	@printf '\nScripts that failed:\n\n'
	@$(DEMO) failed_scripts
	@echo
	@$(BIN)/poolwatch report --db demo.duckdb --timezone America/Chicago --pool campus \
		--from 2026-12-20T23:58:40 --to 2026-12-21T00:00:50 --out demo-report.html
	@printf 'Try also: $(DEMO) "from runs", or no query for a list of views.\n\n'
	@$(BIN)/poolwatch doctor --db demo.duckdb
	@printf '\nWhy a job waited although cores were free, as the census proves:\n\n'
	@$(BIN)/poolwatch explain job 6.0 --pool gpus --db demo.duckdb
	@printf '\nWhat one more machine would have changed:\n\n'
	@$(BIN)/poolwatch whatif --add 1:cores=8 --pool physics --db demo.duckdb | sed '/^Core-hours/,$$d'
	@printf '\nTo see all this as pages, run the line below and open http://127.0.0.1:9820/\n\n'
	@printf '    $(BIN)/poolwatch web --db demo.duckdb\n'

# The tests start poolwatch hundreds of times, and Python may have been told not to keep bytecode.
compiled: $(INSTALLED)
	@$(BIN)/python -m compileall -q $(PACKAGES)

test: compiled
	$(BIN)/pytest -n 3 --dist worksteal

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@mkdir -p .venv/typed/poolwatch
	@for name in $(PACKAGES); do ln -sfn ../../../$$name .venv/typed/poolwatch/$$name; done
	$(BIN)/mypy
	PYTHONPATH=.venv/typed $(BIN)/lint-imports

kafka: $(INSTALLED)
	$(BIN)/python -m tests.support.kafka_node

soak: compiled
	$(BIN)/pytest -n 3 --dist worksteal -m exhaustive
	SOAK=1 $(BIN)/pytest -s tests/test_faults.py

bench: compiled
	$(BIN)/python -m benchmarks $(PARTS)

docs: $(INSTALLED)
	$(BIN)/python -m tests.support.generated_docs
	$(BIN)/python -m deploy.monitoring

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]'
	@touch $@
