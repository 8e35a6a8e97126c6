PYTHON ?= python3
# DVC runs each stage with the first python on PATH.
RUN = PATH="$(CURDIR)/.venv/bin:$$PATH"
# The workers keep every core busy, so BLAS's own threads would only spin.
PYTEST = OPENBLAS_NUM_THREADS=1 pytest -n auto --dist worksteal

.PHONY: repro test test-quick lint bench bench-quick constraints

repro: .venv/.pipeline
	$(RUN) dvc repro

test: .venv/.dev
	$(RUN) $(PYTEST)

test-quick: .venv/.dev
	$(RUN) $(PYTEST) -m "not slow"

lint: .venv/.dev
	$(RUN) ruff check
	$(RUN) ruff format --check
	$(RUN) mypy
	$(RUN) lint-imports --no-cache

bench: .venv/.dev
	$(RUN) python -m benchmarks $(ONLY)

bench-quick: .venv/.dev
	$(RUN) python -m benchmarks quick

# Lock the newest versions that pyproject.toml allows.
constraints:
	uv pip compile --quiet --universal --fork-strategy fewest --python-version 3.15 --no-header --no-annotate \
		--all-extras --group dev pyproject.toml > constraints.new
	sed 's/ ;.*//' constraints.new > constraints.txt && rm constraints.new

# `--group` needs pip 25.1, and a .venv that uv made has no pip at all.
.venv/.pipeline: pyproject.toml constraints.txt
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	.venv/bin/python -m ensurepip > /dev/null
	.venv/bin/python -m pip install --quiet "pip>=25.1"
	.venv/bin/python -m pip install --quiet -c constraints.txt -e .
	touch $@

.venv/.dev: .venv/.pipeline
	.venv/bin/python -m pip install --quiet -c constraints.txt --group dev
	touch $@
