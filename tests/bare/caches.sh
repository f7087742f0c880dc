#!/usr/bin/env bash
# Calibration on the core model, whose caches make a probe's cost depend on where everything lies.
# shellcheck source=tests/bare/common.sh
source "$TARE_SOURCE/tests/bare/common.sh"
use_board rv32 || skip "needs gcc-riscv64-unknown-elf and qemu-system-misc"

plain_cycles() {
  awk '$1 == "plain" { print $(NF - 1) }' serial.log
}

build_library tare -DTARE_BARE_COUNTERS=1
for work in 10 500; do
  compile -O2 -DWORK=$work -c "$programs/cached.c" -o "work$work.o"
done

# Wherever the loop lies, its count is within 3% or the finding is raised, and the bounds hold.
model="--icache 2048 --dcache 4096" right=0 wrong=0
for work in 10 500; do
  for ((offset = 0; offset < 2048; offset += 96)); do
    build_firmware tare "work$work.o" "$(place $offset)"
    # shellcheck disable=SC2086
    run_on_model tare $model >serial.log
    read_log serial.log
    truth=$(plain_cycles)
    verdict=$(jq -r --argjson truth "$truth" '. as $profile |
      [.scopes[] | select(.name == "outer" or .name == "counter 0") | .counters.cycles |
        if .details.at_least > $truth or .details.at_most < $truth * 0.995 then "out of bounds"
        elif (.total - $truth | fabs) <= 0.03 * $truth then "right"
        elif any($profile.findings[]; .id == "probe-dominates") then "wrong"
        else "silently wrong" end] | join(",")' p.json)
    case $verdict in
    right,right) right=$((right + 1)) ;;
    wrong,right | right,wrong | wrong,wrong)
      wrong=$((wrong + 1))
      check_text serial.log '^(  outer |counter 0) .* between [0-9]+ and [0-9]+ cycles'
      ;;
    *) fail "$work turns at $offset are $verdict, against $truth: $(grep -v '^@' serial.log)" ;;
    esac
  done
done
echo "$right right, $wrong wrong and flagged"
((right >= 22 && wrong >= 2)) || fail "$right layouts were right, and $wrong had conflicts"

# Short work is swamped, on the table too.
model=
measure_on_model tare cached.c -O2 -DWORK=10 "$(place 3584)"
check "cycles(\"outer\") | .status == \"estimated\" and .low == 0 and .high >= $(plain_cycles)"
check 'warnings == ["probe-dominates"]'
check_text serial.log '^  outer .* probe-dominates: between 0 and [0-9]+ cycles$'

# Long work raises nothing, and instructions are never in doubt.
build_library both
measure_on_model both cached.c -O2 -DWORK=8000 "$(place 3584)"
check "cycles(\"outer\") | .status == \"measured\" and (.total | near($(plain_cycles); 32000))"
check 'scope("inner").counters.instructions | (.mean | near(16003; 1)) and (.details | has("at_least") | not)'
check 'finding("probe-dominates") | not'
! grep -q between serial.log || fail "bounds on a clean run"

# The ESP32-C3 traps on mcycle. ESP-IDF's header names the chip.
echo '#define CONFIG_IDF_TARGET_ESP32C3 1' >sdkconfig.h
build_library esp -I"$PWD"
model="--counters esp32c3 --icache 0 --dcache 0 --jump 0"
measure_on_model esp loops.c
check 'cycles("outer").total == 21002 and .scopes[0].counters.cycles.details.register == "mpccr"'
measure_on_model esp playground.c -I"$TARE_SOURCE/include/tare/compat"
check 'cycles("counter 20").mean | near(2000; 2)'
