PYTHON ?= python3
BIN := .venv/bin
UV := uv==0.14.0
RUNNABLE := .venv/runnable
INSTALLED := .venv/installed
PROTOC := .tools/protoc/bin

.PHONY: up test test-packaging test-long test-containers lint stubs check-stubs pin pin-neo4j benchmark

## Run Neo4j, the demo graph, the service and the explorer. Flags go in ARGS.
up: $(RUNNABLE)
	@PATH="$(CURDIR)/$(BIN):$$PATH" exec reverie up $(ARGS)

# The tests start many processes. Without cached bytecode, each would compile every library again.
test test-packaging test-long test-containers: export PYTHONDONTWRITEBYTECODE =

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder $(ARGS)

## Building and installing the wheels, and calling from Node and Dask.
test-packaging: $(INSTALLED)
	$(BIN)/pytest -m 'packaging and not long' $(ARGS)

## The soak, and the other tests that take minutes.
test-long: $(INSTALLED)
	$(BIN)/pytest -m long $(ARGS)

## The integration suite on testcontainers and on the compose stack. Fails without a Docker engine.
test-containers: $(INSTALLED)
	REVERIE_REQUIRE_DOCKER=1 $(BIN)/pytest tests/containers -m docker $(ARGS)

lint: $(INSTALLED) check-stubs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

## The speed figures of docs/methods/performance.md. Name the corpora in ARGS.
benchmark: $(INSTALLED)
	$(BIN)/uv pip install --quiet --python .venv --constraint constraints.txt --editable '.[benchmarks]'
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(UV)

# numba does not notice when a loop that another file calls has changed, so its cache goes when any does.
$(RUNNABLE): pyproject.toml constraints.txt $(shell grep -rl --include='*.py' 'runtime.jit import' server) \
		graph_loader/reverie_graph/counting/grid.py | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python .venv --constraint constraints.txt --editable .
	find server -name '*.nb[ic]' -delete
	touch $@

$(INSTALLED): $(RUNNABLE)
	$(BIN)/uv pip install --quiet --python .venv --constraint constraints.txt --editable '.[dev]'
	touch $@

## Pin what pyproject.toml now needs. ARGS=--upgrade moves the pins forward.
pin: | $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		--output-file constraints.txt $(ARGS) pyproject.toml

## List Neo4j's jars with their checksums. Needs Maven.
pin-neo4j: $(INSTALLED)
	$(BIN)/python scripts/pin_neo4j_jars.py

# Generated code refuses a runtime older than its generator, so the generator is an old one, kept apart.
# It has no wheel for Python 3.14 or later, so uv finds or fetches an earlier Python for it.
$(PROTOC)/protoc-gen-mypy: | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python '>=3.11,<3.14' .tools/protoc
	$(BIN)/uv pip install --quiet --python .tools/protoc grpcio-tools==1.66.2 protobuf==5.29.5 mypy-protobuf==3.6.0

generate = $(PROTOC)/python -m grpc_tools.protoc -I protos --plugin=$(PROTOC)/protoc-gen-mypy \
	--python_out=$(1) --mypy_out=quiet:$(1) --grpc_python_out=$(1) reverie_protos/v1/reverie.proto

stubs: $(PROTOC)/protoc-gen-mypy
	$(call generate,protos)

check-stubs: $(PROTOC)/protoc-gen-mypy
	rm -rf .tools/stubs && mkdir .tools/stubs
	$(call generate,.tools/stubs)
	diff -r -x __init__.py -x __pycache__ -x py.typed -x '*.proto' protos .tools/stubs
