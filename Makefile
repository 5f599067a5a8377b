# Everything that is fetched or built stays in .venv, .tools, build and dist.
PYTHON ?= python3
VENV := .venv/bin
RUN := $(VENV)/python -m
WORKERS ?= 4

export PYTHONPATH := $(CURDIR):$(CURDIR)/provider:$(CURDIR)/schemas
export CHECKPOINT_DISABLE := 1

.PHONY: test test-matrix bench lint setup dist release docs snapshot demo proto clean

test: lint dist
	$(RUN) pytest -n $(WORKERS) --dist worksteal $(ARGS)

test-matrix: dist
	$(RUN) tools.matrix -n $(WORKERS) --dist worksteal $(ARGS)

bench: dist
	$(RUN) acceptance.benchmark $(ARGS)

lint: .venv/ready
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(VENV)/lint-imports --no-cache

setup: .venv/ready
	$(RUN) tools.programs

dist: setup
	$(RUN) tools.build_zip

release: dist
	$(RUN) tools.release --key "$(GPG_KEY)" --registry "$(REGISTRY_DIR)" --namespace "$(REGISTRY_NAMESPACE)"

docs: .venv/ready
	$(RUN) tools.docs

snapshot: .venv/ready
	$(RUN) tools.snapshot

demo: dist
	$(RUN) tools.demo

proto: .venv/ready
	$(RUN) tools.compile_proto

clean:
	rm -rf build dist

.venv/ready: requirements/dev.txt requirements/runtime.txt
	$(PYTHON) -m venv .venv
	$(RUN) pip install --quiet --requirement requirements/dev.txt
	touch $@
