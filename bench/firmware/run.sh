#!/usr/bin/env bash
# What tare costs firmware: instructions for a begin and an end, and bytes of flash. QEMU counts
# instructions exactly, so these figures do not depend on the machine.
set -euo pipefail
# shellcheck source=examples/firmware/boards/rig.sh
source "$TARE_SOURCE/examples/firmware/boards/rig.sh"
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

print_row() {
  printf '%-30s %12s %-9s %10s %-11s %9s\n' "$@"
}

judge() {
  [[ $2 == - ]] || { (($1 <= $2)) && echo "$2 met"; } || echo "$2 MISSED"
}

# row NAME CPU MOST_INSTRUCTIONS MOST_BYTES OPTIONS...: of $program.
row() {
  use_board "$2" || return 0
  rm -rf "$folder/tare"
  build_library "$folder/tare" "${@:5}"
  build_firmware "$folder/tare" "$TARE_SOURCE/bench/firmware/$program"
  # Under QEMU, SysTick ticks once in 40 instructions.
  local pair with without
  pair=$(run_firmware "$folder/tare" | "$TARE" report --tick-cycles 40 --format json - |
    jq '.scopes[1].counters.cycles.details.probe_pair | round')
  read -r -a with < <("${tools}size" "$folder/tare/firmware.elf" | tail -n 1)
  build_firmware "$folder/tare" -DTARE_DISABLE "$TARE_SOURCE/bench/firmware/probe.c"
  read -r -a without < <("${tools}size" "$folder/tare/firmware.elf" | tail -n 1)
  local code=$((with[0] - without[0])) memory=$((with[1] + with[2] - without[1] - without[2]))
  print_row "$1" "$pair" "$(judge "$pair" "$3")" "$code" "$(judge "$code" "$4")" "$memory"
}

program=probe.c
echo "Firmware at -Os: a begin and end, and what the image grows by (code and constants)"
print_row build instructions target "code bytes" target "RAM bytes"
row "rv32, minimal" rv32 60 3072 -DTARE_BARE_COUNTERS=1 -DTARE_BARE_TABLE=0 -DTARE_BARE_LAYERS=0
[[ -z ${BENCH_QUICK:-} ]] || exit 0
row "rv32, one counter" rv32 60 - -DTARE_BARE_COUNTERS=1
row "rv32, cycles and instructions" rv32 - -
row "rv32, one counter, statistics" rv32 - - -DTARE_BARE_COUNTERS=1 -DTARE_BARE_STATISTICS=1
row "rv64, one counter" rv64 - - -DTARE_BARE_COUNTERS=1
row "Cortex-M4, SysTick" cortex-m4 - -
program=counter.c
row "perf.h, rv32" rv32 30 - -DTARE_BARE_COUNTERS=1
row "perf.h, rv64" rv64 30 - -DTARE_BARE_COUNTERS=1
row "perf.h, Cortex-M4, SysTick" cortex-m4 30 -
