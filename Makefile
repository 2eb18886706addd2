PYTHON ?= python3
BIN := .venv/bin
DEMO := build/demo

.PHONY: install test lint demo

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	$(BIN)/python -m compileall -q wsd_lib
	touch $@

test: install
	$(BIN)/wsd fetch
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# One of the corpus's two files has a few Latin-1 bytes.
demo: install
	corpus=$$($(BIN)/wsd fetch --demo) && \
		$(BIN)/wsd mine "$$corpus/*.txt" --out $(DEMO) --targets examples/demo-targets.txt \
		--replace-bad-bytes
	$(BIN)/wsd rules show plant.n --rules $(DEMO) --limit 4
	$(BIN)/wsd rules show cell.n --rules $(DEMO) --limit 4
	$(BIN)/wsd tag examples/demo-sentences.txt --rules $(DEMO)
	$(BIN)/wsd report $(DEMO) --out $(DEMO).html
