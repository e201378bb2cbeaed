PYTHON ?= python3
BIN := .venv/bin
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

.PHONY: demo test test-all test-newest lint bench pictures gpu-report kernel-report system test-system

# Each run gets a new directory, because a checkpoint is never overwritten.
demo: .venv/installed
	@out=out/demo; n=1; while [ -e "$$out" ]; do n=$$((n + 1)); out=out/demo-$$n; done; \
	echo "learned-shader train nebula -o $$out"; \
	$(BIN)/learned-shader train nebula -o "$$out"

# Many tests start Python, and it may be set not to write bytecode. With two processes on as few
# cores, NumPy's and the driver's own threads only get in the way. The slow tests keep the
# driver's, so that a race between workgroups can show.
test: .venv/installed-dev examples/threejs/node_modules
	@$(BIN)/python -m compileall -q learned_shader
	LP_NUM_THREADS=0 $(PYTEST) -m "not slow"

test-all: test test-newest tests/node_modules .venv/installed-godot
	$(PYTEST) -m slow

test-newest: test-system
	@sh tools/newest.sh

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/installed-dev .venv/installed-peers test-system
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/quality.py
	$(BIN)/python benchmarks/filter_quality.py
	$(BIN)/python benchmarks/models.py
	$(BIN)/python benchmarks/sliders.py
	$(BIN)/python benchmarks/skies.py
	$(BIN)/python benchmarks/viewer.py

pictures: .venv/installed-dev examples/threejs/node_modules
	$(BIN)/python tools/pictures $(PARTS)

# It installs nothing, so that it runs with no network. Without .venv it uses $(PYTHON) as it is.
gpu-report:
	@PYTHONPATH="$(CURDIR)$${PYTHONPATH:+:$$PYTHONPATH}" $(or $(wildcard $(BIN)/python),$(PYTHON)) \
		benchmarks/gpu_report.py $(if $(ADAPTER),--adapter "$(ADAPTER)") $(if $(REPORT),-o "$(REPORT)")

kernel-report: .venv/installed .venv/installed-compilers
	$(BIN)/python benchmarks/kernel_report.py .venv/gpu-compilers

# With the shims by which Mesa's drivers for AMD, NVIDIA and Apple start without a card.
.venv/installed-compilers: tools/unpack-unstable.sh | .venv/installed
	@sh tools/unpack-unstable.sh .venv/gpu-compilers mesa-vulkan-drivers mesa-drm-shim
	@touch $@

.venv/installed-godot: tools/unpack-unstable.sh | .venv/installed
	@sh tools/unpack-unstable.sh .venv/godot godot mesa-vulkan-drivers
	@touch $@

system:
	@PYTHON="$(PYTHON)" sh tools/system-packages.sh run

test-system: system
	@sh tools/system-packages.sh test

examples/threejs/node_modules: examples/threejs/package.json | test-system
	@echo "Installing three.js for its example"
	cd examples/threejs && npm install --no-package-lock --no-audit --no-fund --silent
	@touch $@

tests/node_modules: tests/package.json | test-system
	@echo "Installing TypeScript and esbuild for the tests of the web module"
	cd tests && npm install --no-package-lock --no-audit --no-fund --silent
	@touch $@

$(BIN)/pip: | system
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip system
	@echo "Installing learned-shader and its Python dependencies into .venv"
	$(BIN)/pip install --quiet --editable ".[all]"
	@touch $@

.venv/installed-%: .venv/installed
	@echo "Installing the Python packages of the '$*' extra into .venv"
	$(BIN)/pip install --quiet --editable ".[all,$*]"
	@touch $@
