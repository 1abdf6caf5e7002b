PYTHON ?= python3
VENV := .venv
BUILD := build/release
JOBS := $(shell nproc)
LLVM := 22
FUZZ_SECONDS ?= 30

FOLDERS := Core OT FHE Protocols GC Token ZK Processor marbled/native
NATIVE := $(wildcard $(addsuffix /*.cpp,$(FOLDERS)) $(addsuffix /*.h,$(FOLDERS)))
NATIVE_TESTS := $(wildcard tests/*/*.cpp tests/*/*.h benchmarks/*.cpp)
MODULES := $(shell find Compiler Oracle marbled -name '*.py')

# pyproject.toml is the one list of Python packages; $(1) picks from its [project] table.
install = $(VENV)/bin/python -c 'import tomllib; p = tomllib.load(open("pyproject.toml", "rb"))["project"]; \
	print(*$(1), sep="\n")' | $(VENV)/bin/pip install --quiet --disable-pip-version-check -r /dev/stdin
configure = cmake -S . -G Ninja --log-level=WARNING -DPython_EXECUTABLE=$(abspath $(VENV))/bin/python
find_pybind11 = -Dpybind11_DIR="$$($(VENV)/bin/python -m pybind11 --cmakedir)"

.PHONY: all test test-native test-python test-build test-binaries groth16 test-groth16 sanitize tsan fuzz constant-time lint format reference clean
.DELETE_ON_ERROR:

all: build/ready  ## Set up and build; the command is then .venv/bin/marbled

$(VENV)/ready: pyproject.toml
	@PYTHON=$(PYTHON) Scripts/install-packages.sh
	$(PYTHON) -m venv $(VENV)
	@$(call install,p["dependencies"] + ["pybind11>=3.0"])
	@pwd > "$$($(VENV)/bin/python -c 'import site; print(site.getsitepackages()[0])')/marbled.pth"
	@printf '#!/bin/sh\nexec "%s/bin/python" -P -m marbled "$$@"\n' "$(abspath $(VENV))" > $(VENV)/bin/marbled
	@chmod +x $(VENV)/bin/marbled
	@touch $@

$(VENV)/ready-%: $(VENV)/ready
	@$(call install,p["optional-dependencies"]["$*"])
	@touch $@

$(BUILD)/build.ninja: | $(VENV)/ready
	$(configure) $(find_pybind11) -B $(BUILD)

build/ready: $(VENV)/ready CMakeLists.txt $(NATIVE) $(MODULES) | $(BUILD)/build.ninja
	cmake --build $(BUILD) -j $(JOBS) --target _native
	$(VENV)/bin/python -m compileall -q Compiler Oracle marbled
	@touch $@

test-build: $(VENV)/ready
	$(MAKE) --no-print-directory -j 2 test-binaries $(VENV)/ready-test

test-binaries: all
	@Scripts/install-packages.sh libgtest-dev libntl-dev git openssl nginx-light
	$(configure) -B $(BUILD) -DMARBLED_TESTS=ON
	cmake --build $(BUILD) -j $(JOBS)

test: test-build  ## The native tests beside the Python ones
	$(MAKE) --no-print-directory --output-sync -j 2 test-native test-python

test-native:
	$(BUILD)/tests/native_tests --gtest_brief=1

test-python:
	$(VENV)/bin/python -m pytest -q -n auto --maxprocesses 8

groth16: marbled/marbled-groth16  ## The optional prover of `marbled tls prove --proof groth16`

marbled/marbled-groth16: $(wildcard Oracle/groth16/*)
	@command -v go >/dev/null || { echo "Groth16 needs Go 1.24 or later: see https://go.dev/doc/install" >&2; exit 2; }
	go build -C Oracle/groth16 -o $(abspath $@)

test-groth16: test-build groth16
	test -z "$$(gofmt -l Oracle/groth16)"
	$(VENV)/bin/python -m pytest -q -m groth16

sanitize: $(VENV)/ready  ## The native tests under ASan and UBSan
	@Scripts/install-packages.sh libgtest-dev libntl-dev
	$(configure) -B build/sanitize -DMARBLED_SANITIZE=address
	cmake --build build/sanitize -j $(JOBS)
	build/sanitize/tests/native_tests --gtest_brief=1

tsan: $(VENV)/ready  ## The tests of several threads under TSan
	@Scripts/install-packages.sh libgtest-dev libntl-dev
	$(configure) -B build/tsan -DMARBLED_SANITIZE=thread
	cmake --build build/tsan -j $(JOBS)
	build/tsan/tests/native_tests --gtest_brief=1

fuzz: all $(VENV)/ready-fuzz  ## Each fuzzer, or each that FUZZERS names, for FUZZ_SECONDS
	@Scripts/install-packages.sh libgtest-dev libntl-dev clang-$(LLVM) libclang-rt-$(LLVM)-dev llvm-$(LLVM)
	$(configure) -B build/fuzz -DMARBLED_SANITIZE=fuzz -DCMAKE_CXX_COMPILER=clang++-$(LLVM)
	cmake --build build/fuzz -j $(JOBS) --target fuzzers
	$(VENV)/bin/python tests/fuzz/run.py build/fuzz $(FUZZ_SECONDS) $(FUZZERS)

constant-time: all  ## Look for branches and addresses that depend on secrets, in the release objects
	@Scripts/install-packages.sh libgtest-dev libntl-dev valgrind
	$(configure) -B $(BUILD) -DMARBLED_TESTS=ON
	cmake --build $(BUILD) -j $(JOBS) --target constant_time
	valgrind --quiet --log-file=build/constant-time.log --suppressions=tests/timing/declassified.supp \
		$(BUILD)/tests/constant_time --gtest_brief=1 || { cat build/constant-time.log; exit 1; }

# Clang reads the standard headers once, in a build folder of its own, and every file is checked against that.
lint: $(VENV)/ready-test $(VENV)/ready-lint
	@Scripts/install-packages.sh libgtest-dev libntl-dev clang-format-$(LLVM) clang-tidy-$(LLVM) valgrind
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	clang-format-$(LLVM) --dry-run --Werror $(NATIVE) $(NATIVE_TESTS)
	$(configure) $(find_pybind11) -B build/lint -DMARBLED_TESTS=ON -DCMAKE_CXX_COMPILER=clang++-$(LLVM) -DCMAKE_BUILD_TYPE=None
	cmake --build build/lint --target tests/CMakeFiles/native_tests.dir/cmake_pch.hxx.pch CMakeFiles/vm.dir/cmake_pch.hxx.pch
	printf '%s\n' $(filter %.cpp,$(NATIVE) $(NATIVE_TESTS)) | \
		xargs -P $(JOBS) -n 1 clang-tidy-$(LLVM) --quiet --extra-arg=-O0 -p build/lint

format: $(VENV)/ready-lint
	$(VENV)/bin/ruff check --quiet --fix --exit-zero .
	$(VENV)/bin/ruff format .
	clang-format-$(LLVM) -i $(NATIVE) $(NATIVE_TESTS)

reference: all  ## Rewrite the instruction table and the language reference in the docs
	$(VENV)/bin/python -m Compiler.language_reference
	$(VENV)/bin/python -m Compiler.reference > docs/instructions.md

clean:
	rm -rf build marbled/*.so
