#!/usr/bin/env bash
# Firmware compiled with the headers of release 0.1 links with today's files and counts exactly.
# shellcheck source=tests/bare/common.sh
source "$TARE_SOURCE/tests/bare/common.sh"
use_board rv32 || skip "needs gcc-riscv64-unknown-elf and qemu-system-misc"
release=$TARE_SOURCE/tests/released/0.1

# check_build FLAGS...
check_build() {
  rm -rf today
  build_library today "$@"
  # The rig takes its headers from TARE_SOURCE.
  TARE_SOURCE=$release build_firmware today "$@" -I"$release/include/tare/compat" -fno-exceptions \
    "$release/../firmware.cc"
  run_firmware today >serial.log || fail "$(tail -n 3 serial.log)"
  check_text serial.log '^ +12k +34 +\( +34 \) $'
  read_log serial.log
  check '[cycles("literal", "scope", "handle", "scoped handle").total] as $totals |
    all(range(4); . as $i | $totals[$i] | near(200 * ($i + 1); 2))'
  check 'scope("released").kind == "command" and (all_of("layer") | map(.name) == ["PLAIN", "ADAPTED"] and
    all(.counters.cycles.total | near(2000; 8)))'
  check 'cycles("counter 1").mean | near(2000; 4)'
}

check_build -DTARE_BARE_USER_SOURCE
check_build -DTARE_BARE_COUNTERS=3
check 'scope("literal").counters.retired.total == 200'
