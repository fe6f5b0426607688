# `make demo` and `make test` each set up everything that they need.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
unexport PYTHONDONTWRITEBYTECODE  # modules are compiled as they are first used

.PHONY: demo test thorough lint setup bench docs gallery hashes surface goldens calibrate fuzz windows arm

demo: setup
	$(BIN)/fxreel render torch -o out/torch.mp4

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python scripts/check_source.py

test: setup lint
	$(BIN)/pytest -q -n auto --dist worksteal
	$(BIN)/fxreel check --presets --golden tests/golden --report out/report

# Also the slow sweeps over every preset, with every kernel's bounds checked.
thorough: setup lint
	$(BIN)/pytest -q -n auto --dist worksteal --thorough
	$(BIN)/fxreel check --presets --golden tests/golden --report out/report

setup: $(READY)
	@sh scripts/install_gl.sh $(BIN)/fxreel

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv || { echo "Python 3.11 or later is needed; on Debian and Ubuntu also python3-venv"; exit 1; }
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev]'
	@touch $@

bench: setup
	$(BIN)/python -m pip install --quiet --constraint constraints.txt panda3d
	$(BIN)/python bench/commands.py
	$(BIN)/python bench/run.py
	$(BIN)/python bench/presets.py
	$(BIN)/python bench/scale.py
	$(BIN)/python bench/simulation.py
	$(BIN)/python bench/scene.py
	$(BIN)/python bench/editor.py
	$(BIN)/python bench/title.py
	$(BIN)/python bench/fluid.py
	$(BIN)/python bench/passes.py
	$(BIN)/python bench/programs.py

docs: $(READY)
	$(BIN)/python scripts/reference.py

gallery: setup
	$(BIN)/python scripts/gallery.py

# Those of the fluid presets were stored at a lower resolution, and keep it.
goldens: setup
	$(BIN)/fxreel check --presets --golden tests/golden --size 160x90 --update --prune

# MESA is a folder made by: micromamba create -p FOLDER -c conda-forge mesalib
calibrate: setup
	$(BIN)/python bench/calibrate.py $(if $(MESA),--mesa $(MESA))
	$(BIN)/python bench/calibrate_lossy.py
	$(BIN)/python bench/calibrate_check.py

fuzz: setup
	FXREEL_FUZZ=3000 $(BIN)/pytest -q -n auto tests/effects/test_hostile.py tests/compiler/test_programs.py tests/compiler/test_gdshader.py

surface: setup
	$(BIN)/python scripts/surface.py

hashes: $(READY)
	$(BIN)/python scripts/state_hashes.py > tests/sim/state_hashes.json
	$(BIN)/python tests/support/bits.py > tests/api/part_hashes.json

# Under Wine and qemu-user, on Debian 12. TESTS chooses others.
windows: TESTS = tests
arm: TESTS = tests/api/test_same_bits.py tests/sim/test_short_cuts.py
windows arm: $(READY)
	scripts/emulated.sh $@ install
	scripts/emulated.sh $@ -m pytest -q -n 2 $(TESTS)
