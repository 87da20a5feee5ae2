# ONNX Runtime has no build for a later one.
VERSION := $(shell cat .python-version)
PYTHON ?= $(shell command -v python$(VERSION) || echo python3)
BIN := .venv/bin
export ORT_DISABLE_TELEMETRY := 1

.PHONY: demo test lint system-test gpu-test gpu-wheels schema pins

demo: .venv/installed
	$(BIN)/laggard demo

test: .venv/installed
	$(BIN)/pytest --numprocesses auto --dist worksteal

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

system-test: .venv/installed
	$(BIN)/pytest -m system

# It uses the packages of $(PYTHON), such as PyTorch, and adds those that are missing.
# With WHEELS, a folder that `make gpu-wheels` has filled, it needs no network.
GPU := build/gpu
TRIALS ?= 3
GPU_PACKAGES := click hatchling hypothesis nvidia-ml-py psutil pydantic pytest pyyaml rich tomli
ONLINE := -c config/requirements-dev.txt --group devices
OFFLINE := --no-index --find-links $(WHEELS)
gpu-test:
	$(PYTHON) -m venv --clear --without-pip $(GPU)
	$(PYTHON) -c 'import site; print(*site.getsitepackages(), sep="\n")' \
		> "$$(echo $(GPU)/lib/*/site-packages)/machine.pth"
	$(GPU)/bin/python -m pip install -q $(if $(WHEELS),$(OFFLINE),$(ONLINE)) $(GPU_PACKAGES)
	$(GPU)/bin/python -c 'import onnxruntime' || $(GPU)/bin/python -m pip install -q onnxruntime
	$(GPU)/bin/python -m pip install -q --no-deps --no-build-isolation --force-reinstall . \
		--ignore-requires-python $(if $(WHEELS),$(WHEELS)/onnxruntime_ep_*.whl)
	$(GPU)/bin/python -m pytest -m device tests/devices $(TESTS)
	$(GPU)/bin/python benchmarks/devices.py --trials $(TRIALS) $(KINDS)

# For the Python of the machine with the GPU, which must have numpy, scipy, onnx and onnxruntime.
FOR_PYTHON ?= 3.12
DOWNLOAD := $(PYTHON) -m pip download -q --dest build/wheels -c config/requirements-dev.txt \
	--only-binary :all: --python-version $(FOR_PYTHON) \
	$(foreach glibc,2014 _2_17 _2_28,--platform manylinux$(glibc)_$(shell uname -m))
gpu-wheels:
	$(DOWNLOAD) $(GPU_PACKAGES)
	$(DOWNLOAD) --no-deps onnxruntime-ep-webgpu

schema: .venv/installed
	$(BIN)/python .github/scripts/schema.py

# Needs uv. The action leaves out plotly, which only the dashboard uses, and dateutil, for histories.
COMPILE := uv pip compile -q --universal --python-version $(VERSION) --no-header --no-annotate --upgrade
pins:
	$(COMPILE) pyproject.toml --no-emit-package plotly --no-emit-package narwhals \
		--no-emit-package python-dateutil --no-emit-package tzdata \
		--generate-hashes -o config/requirements.txt
	$(COMPILE) pyproject.toml --extra dev -c config/requirements.txt -o config/requirements-dev.txt

.venv/installed: pyproject.toml config/requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --disable-pip-version-check -r config/requirements-dev.txt -e .
	touch $@
