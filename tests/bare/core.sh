#!/usr/bin/env bash
# The core model, which other tests take for the truth, against QEMU and against arithmetic.
# shellcheck source=tests/bare/common.sh
source "$TARE_SOURCE/tests/bare/common.sh"
use_board rv32 || skip "needs gcc-riscv64-unknown-elf and qemu-system-misc"

# With no penalties it is QEMU's core, and the whole log is the same.
build_library plain -DTARE_BARE_STATISTICS=1
build_firmware plain -O2 "$programs/loops.c"
run_firmware plain >qemu.log
run_on_model plain --icache 0 --dcache 0 --jump 0 >serial.log
cmp qemu.log serial.log || fail "the model and QEMU differ"

build_firmware plain "$programs/misses.c"
run_on_model plain --icache 1024 --dcache 1024 --imiss 10 --dmiss 7 --jump 3
check_json truth.json '.functions.far == {cycles: (100 * (1 + 3 + 10)), instructions: 100,
  icache_misses: 100, dcache_misses: 0} and .functions.reads.dcache_misses == 200'
run_on_model plain --icache 2048 --dcache 2048
check_json truth.json '.functions | .far.icache_misses == 1 and .reads.dcache_misses == 2'
