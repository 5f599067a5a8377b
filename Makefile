# Everything that is fetched or built stays in .venv, .tools and dist.
PYTHON ?= python3
VENV := .venv/bin
RUN := $(VENV)/python -m
WORKERS ?= 4
# The oldest Python that the pip install supports, and the newest there is.
PYTHON_VERSIONS ?= 3.11.0 3.15.1
MINUTES ?= 60

export PYTHONPATH := $(CURDIR):$(CURDIR)/provider:$(CURDIR)/schemas
export CHECKPOINT_DISABLE := 1

.PHONY: dist-all test-slow test-platforms test-pythons
.PHONY: test test-matrix test-walk test-peer coverage bench lint setup dist release docs snapshot demo proto clean

test: lint setup dist
	$(RUN) pytest -n $(WORKERS) --dist worksteal -m "not slow" $(ARGS)

test-slow: setup dist
	$(RUN) pytest -n $(WORKERS) --dist worksteal -m slow $(ARGS)

test-matrix: dist test-pythons
	$(RUN) tools.matrix -n $(WORKERS) --dist worksteal $(ARGS)

test-pythons: .venv/ready
	PYTHON_VERSIONS="$(PYTHON_VERSIONS)" $(RUN) pytest acceptance/installing/test_install.py -k on_python

test-platforms: dist-all
	ALL_PLATFORMS=1 $(RUN) pytest $(addprefix acceptance/installing/packaging/,test_contents.py other_platforms.py) $(ARGS)
	UNDER_WINE=1 $(RUN) pytest -n $(WORKERS) --dist worksteal -m core $(ARGS) \
		$(addprefix acceptance/,installing/windows reference/connection adopting jobs job_plans \
		volume_safety faults/test_interrupts.py)

test-walk: dist
	WALK_MINUTES="$(MINUTES)" WALK_SEED="$(SEED)" WALK_KINDS="$(KINDS)" WALK_REPLAY="$(REPLAY)" \
		$(RUN) pytest -s acceptance/walk -m "not slow" $(ARGS)

test-peer: setup dist
	@test -f "$(PEER)" || { echo "Set PEER to the path of the Go provider 2.6.1's binary."; exit 1; }
	PEER="$(PEER)" $(RUN) pytest -n $(WORKERS) --dist loadfile acceptance/switching/peer $(ARGS)

coverage: .venv/ready
	$(RUN) coverage run --branch --source=provider,schemas -m pytest -q tests $(ARGS)
	$(RUN) tools.branch_coverage

bench: dist
	$(RUN) acceptance.performance $(if $(PEER),--peer "$(PEER)") $(ARGS)

lint: .venv/ready
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(VENV)/lint-imports --no-cache

setup: .venv/ready
	$(RUN) tools.programs

dist: .venv/ready
	$(RUN) tools.build_zip

dist-all: .venv/ready
	$(RUN) tools.build_zip --all

release: dist-all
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
	rm -rf dist

.venv/ready: $(wildcard requirements/*.txt)
	$(PYTHON) -m venv .venv
	$(RUN) pip install --quiet --requirement requirements/dev.txt
	touch $@
