# The front door to the CMake build. Each target installs the Debian packages that it lacks.
# docs/building.md describes them all.
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
SECONDS ?= 30
export CMAKE_GENERATOR ?= $(if $(shell command -v ninja),Ninja,Unix Makefiles)

need = @scripts/install-packages build
# $(call configure,FOLDER,SETTINGS) and $(call build,FOLDER[,TARGETS]) work in build/FOLDER.
configure = @cmake -S . -B build/$1 --no-warn-unused-cli -DCMAKE_RULE_MESSAGES=OFF \
	-DCMAKE_TARGET_MESSAGES=OFF $2 $(CMAKE_FLAGS) >/dev/null
build = @MAKEFLAGS= cmake --build build/$1 -j $(JOBS) $(if $2,--target $2)
using = TARE="$(CURDIR)/build/$1/bin/tare" TARE_SOURCE="$(CURDIR)" TARE_BUILD="$(CURDIR)/build/$1"
ctest = cd build/$1 && ctest -j $(JOBS) --output-on-failure --no-tests=error
sanitize = -DTARE_TESTS=ON -DTARE_SANITIZE=$1

.PHONY: all demo demo-riscv demo-cortex-m install package arm64 test test-asan test-tsan bench \
	coverage fuzz lint format clean
.NOTPARALLEL:

all:
	$(need)
	@echo "Building build/release/bin/tare"
	$(call configure,release,-DTARE_DEMO=ON)
	$(call build,release)

demo: all
	@$(call using,release) examples/demo/run.sh

demo-riscv demo-cortex-m: demo-%: all
	$(need) $*
	@$(call using,release) examples/firmware/run.sh $*

install: all
	cmake --install build/release --prefix "$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

package: all
	$(need) package
	$(call configure,deb,-DCMAKE_INSTALL_PREFIX=/usr)
	$(call build,deb)
	cpack --config build/release/CPackConfig.cmake -G TGZ -B build/packages
	cpack --config build/deb/CPackConfig.cmake -G DEB -B build/packages

arm64:
	$(need) arm64
	tests/guest/build
	cmake --install build/arm64

test:
	$(need) test
	$(call configure,test,-DTARE_TESTS=ON)
	$(call build,test)
	$(call ctest,test) $(if $(TESTS),-R '$(TESTS)')

test-asan:
	$(need) test
	$(call configure,asan,$(call sanitize,address))
	$(call build,asan)
	$(call ctest,asan) -LE unsanitized $(if $(TESTS),-R '$(TESTS)')

test-tsan:
	$(need) test
	$(call configure,tsan,$(call sanitize,thread))
	$(call build,tsan,tsan_programs)
	$(call ctest,tsan) -R tsan

# The report is made even if a test fails. gcov's own page faults would fail the two left out.
coverage:
	$(need) test coverage
	$(call configure,coverage,-DTARE_TESTS=ON -DTARE_COVERAGE=ON -DCMAKE_BUILD_TYPE=Debug)
	$(call build,coverage)
	@find build/coverage -name '*.gcda' -delete
	@($(call ctest,coverage) -LE unsanitized -E '^launch/(counts|attach)$$' \
		$(if $(TESTS),-R '$(TESTS)')); status=$$?; \
		scripts/coverage build/coverage && exit $$status

bench:
	$(need) bench
	$(call configure,test,-DTARE_TESTS=ON)
	$(call build,test)
	@status=0; for run in bench/$(or $(BENCH),*)/run.sh; do \
		printf '\n== %s\n' "$$run"; $(call using,test) "$$run" || [ $$? = 77 ] || status=1; \
	done; exit $$status

fuzz:
	$(need) fuzz
	$(call configure,fuzz,$(call sanitize,fuzzer) -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++)
	$(call build,fuzz,$(if $(FUZZ),fuzz_$(FUZZ),fuzzers))
	@tests/fuzz/run build/fuzz $(SECONDS) $(FUZZ)

lint:
	$(need) lint
	$(call configure,test,-DTARE_TESTS=ON)
	@JOBS=$(JOBS) scripts/lint build/test

format:
	$(need) format
	git ls-files -z '*.c' '*.h' '*.cc' '*.cpp' '*.hpp' ':!tests/released/*/*' | xargs -0 clang-format -i

clean:
	rm -rf build
