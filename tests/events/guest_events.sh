#!/usr/bin/env bash
# Planning, estimates, tare list and tare doctor on a real PMU driver, empty and crowded.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"

# shellcheck disable=SC2016
"$TARE_SOURCE/tests/guest/run" '
  set -e
  crowded() { perf stat -o /dev/null -a -e "$(printf "instructions:D,%.0s" 1 2 3 4)instructions:D" -- "$@"; }
  events_hardware 6
  crowded sh -c "events_hardware 1 && touch /tmp/passed; tare doctor -o crowded.json >/dev/null"
  test -e /tmp/passed
  events_counters
  events_threads
  tare doctor -o root.json
  tare doctor --self-test -o paths.json
  as_nobody tare doctor -o nobody.json >/dev/null
  tare list -o list.json >/dev/null
  as_nobody tare list --all -o nobody-list.json >/dev/null
  tare list -o tracepoints.json sched_switch >/dev/null
  tare stat -o names.json -e inst_retired:u,INST_RETIRED/name=upper/u,arm_ac57::INST_RETIRED:u \
    -e "$(basename /sys/bus/event_source/devices/armv8*)/event=0x8,name=terms/u" \
    -e r8:u,instructions:u,sched:sched_process_fork,LLC-loads sh -c "(:); (:); :" 2>/dev/null
  echo 0 >/proc/sys/kernel/perf_user_access
  tare doctor -o slow.json >/dev/null' >log 2>&1 || { status=$?; cat log; exit $status; }

# The guest lacks only exact watchpoints.
! grep -F '[  SKIPPED ]' log | grep -Ev 'test\(s\)|breakpoints_count_until' || fail "the above were skipped"

check() { check_json "$1" ".checks[] | select(.check == \"$2\") | $3"; }
check root.json counters '.result == "6 usable at once, and one for cycles"'
check root.json self-test '.status == "ok" and (.result | test("instructions"))'
check root.json read-path '.result | startswith("user space")'
for path in user-space read new-thread command multiplexed; do check paths.json $path '.status == "ok"'; done
check crowded.json counters '.status == "warning" and (.result | startswith("1 usable"))'
check nobody.json permissions '.result | startswith("user mode only")'
check nobody.json self-test '.status == "ok"'

check_json list.json '[.events[].name] | index("instructions") and (index("LLC-loads") | not)'
check_json nobody-list.json '.events | map({(.name): .status}) | add |
  .cycles == "user-only" and .["task-clock"] == "available" and .["context-switches"] == "unavailable"'
check_json tracepoints.json 'any(.events[]; .name == "sched:sched_switch")'
check_json names.json '.scopes[0].counters | ([.["inst_retired:u", "upper", "terms", "r8:u",
  "arm_ac57::INST_RETIRED:u"].total] | unique) == [.["instructions:u"].total] and
  .["sched:sched_process_fork"].total == 2 and .["LLC-loads"].status == "unavailable"'

check slow.json read-path '(.result | startswith("read()")) and (.advice | test("perf_user_access"))'
check slow.json self-test '.status == "ok"'
