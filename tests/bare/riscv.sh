#!/usr/bin/env bash
# Real firmware under QEMU, whose counters are exact.
# shellcheck source=tests/bare/common.sh
source "$TARE_SOURCE/tests/bare/common.sh"
use_board rv64 || skip "needs gcc-riscv64-unknown-elf and qemu-system-misc"

check_loops() {
  for level in -O0 -Os -O2; do
    measure "$1" loops.c "$level"
    for counter in cycles instructions; do
      check ". as \$profile | {empty: 0, loop: 2002, outer: 21002, middle: 2000, inner: 200, scope: 400,
          handle: 600, \"in a layer\": 800, LAYER: 8000} | to_entries |
        all(. as \$known | \$profile | scope(\$known.key).counters.$counter.mean | near(\$known.value; 2))"
    done
    check 'cycles("outer").self == 1002 and scope("inner").count == 100'
  done
}

for cpu in rv64 rv32; do
  use_board "$cpu"
  build_library plain
  check_loops plain
  check 'cycles("loop") | .source == "hardware" and .unit == "cycles" and has("median") == false'

  ICOUNT_SHIFT=10 measure plain wraps.c
  check 'cycles("long").total | near(6000002 * 1024; 2048)'
  check 'cycles("short").mean | near(10 * 1024; 1024)'

  build_library statistics -DTARE_BARE_STATISTICS=1 -O0
  check_loops statistics
  check 'cycles("loop") | [.min, .median, .p99, .max, .stddev] == [2002, 2002, 2002, 2002, 0]'
  check 'cycles("middle") | .min == 2000 and .max == 2000'
done

# Every call is counted once, wherever the interrupt fell.
build_library quick -DTARE_BARE_COUNTERS=1
build_library quick_statistics -DTARE_BARE_COUNTERS=1 -DTARE_BARE_STATISTICS=1
for library in quick quick_statistics; do
  measure "$library" interrupts.c
  check 'def calls($name): [.scopes[] | select(.name == $name) | .count] | add;
    calls("main") == 5000 and (all_of("layer") | length == 50) and calls("handler") == calls("handled") and
    calls("shared") == 5000 + calls("handled") and warnings - ["probe-dominates"] == [] and
    ([.scopes[] | select(.name == "handler") | .counters.cycles.mean] | length == 3 and all(near(12; 8)))'
done

# The stated cost is what the probes add to the whole run, and is within its budget.
measure quick loops.c
check 'cycles("loop").details.probe_pair <= 60'
check '.scopes[0].counters.cycles.breakdown | .regions == 72442 and .outside < 400'

build_library events -DTARE_BARE_COUNTERS=4
measure events events.c
check 'scope("loop").counters | .retired.total == 2002 and .missing.status == "unavailable"'
check 'message("counter-stuck") | test("missing")'

build_library cfu -DTARE_BARE_CFU=2
build_firmware cfu "$programs/cfu.c"
ICOUNT_SHIFT=10 run_firmware cfu -cpu rv32,pmu-num=0 >serial.log
read_log serial.log
check 'cycles("outer").total == 10240000000 and cycles("firmware").details.register == "CFU-counter"'
ICOUNT_SHIFT=10 measure cfu cfu.c
check 'cycles("outer").total == 10240000000 and (message("counter-stuck") | test("mcycle was read"))'

for language in c c++; do
  build_firmware quick -I"$TARE_SOURCE/include/tare/compat" -x "$language" -fno-exceptions \
    "$programs/playground.c" -x none
  run_firmware quick >serial.log
  check_text serial.log '^    1    \|     0  \|     0  \|   n/a   \|            0$'
  read_log serial.log
  check '(cycles("counter 20").mean | near(2000; 2)) and (cycles("counter 0").mean | near(20000; 20))'
  check 'cycles("counter 0").details.probe_pair > 11 and warnings == []'
done

measure quick adapter.cc -fno-exceptions -fno-rtti
check 'all_of("layer") | map(.name) == ["WHILE", "ADD", "ADD"] and .[1].parent == .[0].id and
  (.[1].counters.cycles.total | near(10000; 8)) and .[1].end <= .[2].start and .[2].end <= .[0].end'
check 'all_of("operator") | map(.counters.cycles.total) | (.[0] | near(2000; 40)) and (.[1] | near(20000; 16))'

"$TARE_SOURCE/examples/firmware/run.sh" riscv | tare report --format json - >p.json
check '.scopes[0] | .name == "network" and .count == 3'
check 'scope("pixel").count == 3 * (18 * 18 + 7 * 7) and warnings == []'
check '(all_of("layer") | length == 5) and (all_of("operator") | map(.details.layers) == [2, 2, 1])'
