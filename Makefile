PYTHON ?= python3
BIN := .venv/bin
UV := uv==0.14.0
PROTO := reverie_protos/v1/reverie.proto
PROTOC = PATH="$(CURDIR)/.tools/protoc/bin:$$PATH" python -m grpc_tools.protoc -I protos

.PHONY: stubs

# Generated code refuses a runtime older than its generator, so the generator is an old one, kept apart.
.tools/protoc/installed:
	$(PYTHON) -m venv .tools/protoc
	$(BIN)/uv pip install -q -p .tools/protoc grpcio-tools==1.66.2 protobuf==5.29.5 mypy-protobuf==3.6.0
	touch $@

stubs: .tools/protoc/installed
	$(PROTOC) --python_out=protos --mypy_out=quiet:protos --grpc_python_out=protos $(PROTO)
