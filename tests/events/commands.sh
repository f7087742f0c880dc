#!/usr/bin/env bash
# tare list and tare doctor, on whatever this machine has.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"

check_status 0 tare list --all -o all.json -o all.csv -o all.md
check_text out '^ +wall-time +.*Elapsed time'
check_json all.json '[.events[] | select(.family == "cache")] | length == 32'
check_json all.json 'all(.events[]; (.status == "unavailable") == has("reason"))'
check_text all.csv '^"wall-time","tool","available","","Elapsed time"$'
check_text all.md '^\| *wall-time'

check_status 0 tare list --all --format json DATA tlb missed
check_json out '[.events[] | select(.family == "cache") | .name] ==
  ["dTLB-load-misses", "dTLB-store-misses", "dTLB-prefetch-misses"]'
check_status 0 tare list --names tool
check_text out '^peak-rss$'
check_status 0 tare list --all --names cs
check_text out '^context-switches$'
check_status 0 tare list no-such-word
check_text out 'No event matches'
check_status 2 tare list --format html
check_status 2 tare list --bogus
check_text err 'unknown option --bogus'
check_status 2 tare list -o missing/list.json
check_status 2 tare doctor now

check_status 0 tare doctor -o doctor.json
check_json doctor.json '["pmu", "permissions", "watchdog", "hypervisor", "governor", "smt",
  "isolated-cpus", "self-test"] - [.checks[].check] == []'
if jq -e 'any(.checks[]; .status == "warning")' doctor.json >/dev/null; then
  check_status 1 tare doctor --strict
fi
need_counting user
check_json all.json 'any(.events[]; .name == "page-faults" and .status != "unavailable")'
check_json doctor.json '.checks[] | select(.check == "self-test") | .status == "ok"'
check_status 0 tare doctor --self-test -o paths.json
check_json paths.json '[.checks[] | select(.status == "ok") | .check] | contains(["tare", "read", "new-thread"])'
