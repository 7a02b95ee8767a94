# Each target sets up what it needs in .venv. It takes Python 3.11 or later, make and a C++20 compiler.

PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
PIP := "$(BIN)/python" -m pip install --quiet --disable-pip-version-check
export PATH := $(BIN):$(PATH)
# Many containers set this, and then each process that a test starts would compile the package's source again.
unexport PYTHONDONTWRITEBYTECODE

# Each worker takes a run of neighbouring tests, so a module's fixtures are seldom made twice.
PARALLEL := --numprocesses auto --maxprocesses 8 --dist worksteal

CPP := $(wildcard cpp/*/*.cpp cpp/*/*.hpp cpp/include/*/*.hpp)
NATIVE := $(filter-out cpp/tests/%,$(CPP)) $(wildcard src/pysentrack/*.pyx src/pysentrack/*/*.pyx cmake/*) CMakeLists.txt cpp/CMakeLists.txt

# The tests that run on other versions of Python and of the dependencies. To choose others: make test-floors SAMPLE=tests
SAMPLE ?= $(addprefix tests/,cli formats lexicon language inference/test_track.py inference/test_search.py inference/test_ask.py)

.PHONY: demo serve test test-cpp test-package test-newest test-floors check-floors lint format benchmarks

demo: .venv/built
	"$(BIN)/pysentrack" demo

serve: .venv/built .venv/with-web demo/detections.mp4
	"$(BIN)/pysentrack" serve demo

demo/detections.mp4: | .venv/built
	"$(BIN)/pysentrack" demo

test: .venv/built .venv/with-test
	"$(BIN)/pytest" $(PARALLEL)

# The library by itself: once without OpenMP, and once under the sanitizers.
test-cpp: .venv/tools
	cmake -S cpp -B build/serial -G Ninja -DSENTRACK_OPENMP=OFF -DCMAKE_COMPILE_WARNING_AS_ERROR=ON
	cmake --build build/serial && build/serial/sentrack_tests
	cmake -S cpp -B build/sanitized -G Ninja -DSENTRACK_SANITIZE=ON -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS=-Og
	cmake --build build/sanitized --target sentrack_tests && build/sanitized/sentrack_tests

test-package: .venv/with-lint
	.ci/test-package

test-newest: .venv/with-lint
	.ci/test-newest $(PARALLEL) $(SAMPLE)

test-floors: .venv/with-lint
	.ci/test-floors $(PARALLEL) $(SAMPLE)

# Only that the oldest versions allowed exist as wheels and can be installed together, which takes seconds.
check-floors: .venv/with-lint
	.ci/floors >.venv/floors.txt
	uv pip compile --quiet --python-version 3.11 --only-binary :all: .venv/floors.txt >/dev/null

lint: .venv/with-lint
	ruff check . && ruff format --check . && mypy && cython-lint src
	clang-format --dry-run --Werror $(CPP)
	.ci/tidy $(filter %.cpp,$(CPP))

format: .venv/with-lint
	ruff check --fix-only . && ruff format . && clang-format -i $(CPP)

benchmarks: .venv/with-benchmarks
	"$(BIN)/python" -m benchmarks

.venv/tools:
	$(PYTHON) -m venv .venv
	$(PIP) scikit-build-core pybind11 cython cmake ninja
	touch $@

.venv/built: .venv/tools pyproject.toml $(NATIVE)
	@echo "Installing the dependencies and compiling the engine, which takes a few minutes."
	$(PIP) --no-build-isolation --editable .
	touch $@

.venv/with-test .venv/with-lint .venv/with-web: .venv/with-%: pyproject.toml | .venv/built
	$(PIP) --no-build-isolation --editable ".[$*]"
	touch $@

# ByteTrack's library asks for the OpenCV that needs a display, which would replace the headless one.
.venv/with-benchmarks: pyproject.toml | .venv/built
	$(PIP) --no-build-isolation --editable ".[benchmarks]"
	$(PIP) --no-deps "trackers~=2.6"
	touch $@
