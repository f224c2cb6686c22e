# A short front for CMake. `make help` lists the targets.

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
# Debian's Python modules belong to Debian's interpreter, whatever else is on PATH.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
CMAKE_FLAGS ?=
FUZZ_RUNS ?= 1000000

export PYTHONDONTWRITEBYTECODE := 1
export HOTASM_BUILD := $(abspath $(BUILD))
MAKEFLAGS += --no-print-directory

# $(call build,FOLDER,CMAKE FLAGS,TARGETS)
build = cmake -S . -B $(1) --log-level=WARNING $(2) $(CMAKE_FLAGS) >/dev/null && \
	cmake --build $(1) -j $(JOBS) --target $(3)
pytest = $(PYTHON) -m pytest -q -o cache_dir=$(HOTASM_BUILD)/pytest $(PYTEST_FLAGS)

.PHONY: all deps demo test lint format bench fuzz install package clean help

all: deps ## build build/hotasm and libhotasm
	@$(call build,$(BUILD),-DCMAKE_INSTALL_PREFIX=$(PREFIX),all)

deps: ## install the packages that the build needs
	@tools/install-packages build

demo: all ## profile the bundled example, compare two builds of it, and write the page
	@examples/demo $(BUILD)

test: all ## run the unit and scenario tests
	@tools/install-packages test
	@$(call build,$(BUILD),-DHOTASM_TESTS=ON,unit_tests)
	@cd $(BUILD) && ctest -j $(JOBS) --output-on-failure
	@$(pytest) tests/scenario --cache-clear -n $(JOBS) --dist loadfile --offer-retry || \
		{ [ $$? = 75 ] && $(pytest) tests/scenario --last-failed; }

lint: deps ## run the formatters' checks, linters, type checkers and the layer check
	@tools/install-packages lint test
	@cmake -S . -B $(BUILD) --log-level=WARNING -DHOTASM_TESTS=ON $(CMAKE_FLAGS) >/dev/null
	@PYTHON=$(PYTHON) tools/lint $(BUILD)

format: ## format the C sources
	@git ls-files -co --exclude-standard '*.c' '*.h' | xargs clang-format -i

bench: all ## measure against the peers; BENCH='diff samples' picks some
	@tools/install-packages bench
	@$(PYTHON) bench/run.py $(BENCH)

fuzz: all ## fuzz each reader FUZZ_RUNS times; FUZZ='elf listing' picks some
	@tools/install-packages fuzz
	@$(call build,$(BUILD)-fuzz,-DCMAKE_C_COMPILER=clang -DHOTASM_FUZZ=ON,fuzzers)
	@fuzz/run $(BUILD) $(BUILD)-fuzz $(FUZZ_RUNS) $(FUZZ)

install: all ## install under PREFIX, and DESTDIR if it is set
	@cmake --install $(BUILD)

package: all ## build a .deb in build/
	@tools/install-packages package
	@cd $(BUILD) && cpack

clean: ## remove what was built
	rm -rf $(BUILD) $(BUILD)-fuzz

help:
	@sed -n 's/^\([a-z]*\):.*## /\1\t/p' Makefile | expand -t 10
