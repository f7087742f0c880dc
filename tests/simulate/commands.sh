#!/bin/bash
# Whole commands: known counts, across threads, forks and execs.
# shellcheck source=tests/simulate/common.sh
. "$TARE_SOURCE/tests/simulate/common.sh"
build work work.c

simulate plain.json --functions -- ./work unit walk
check_text err '[Ss]imulat'
check_json plain.json '.scopes[0].counters | all(.[]; .source == "simulator")
  and (.["instructions:u"] | .status == "measured" and .privilege == "user")
  and all(.["cycles:u"], .["wall-time"]; .status == "unavailable" and (has("total") | not))'
check_json plain.json 'scope("unit").counters
  | .["instructions:u"].total == 100002 and .["branches:u"].total == 50000'
check_json plain.json 'all(.findings[]; .severity == "note")'
# shellcheck disable=SC2016
check_json plain.json '. as $all | .scopes[0].counters | to_entries | map(select(.value.total))
  | length == 13 and all(.[]; .key as $key
    | .value.total == ([$all.scopes[1:][].counters[$key].total] | add))'

# 64 KiB does not stay in the default L1, but does in the last level. The return reads once more.
check_json plain.json 'scope("walk").counters | .["L1-dcache-loads:u"].total == 2049
  and .["L1-dcache-load-misses:u"].total == 2049 and .["LLC-load-misses:u"].total == 1024'
simulate large.json --functions --dcache 128K,8,64 -e L1-dcache-load-misses,page-faults -- ./work walk
check_json large.json 'scope("walk").counters["L1-dcache-load-misses:u"].total == 1024
  and (.scopes[0].counters | length == 2 and any(.[]; .status == "unavailable"))'
simulate small.json --functions --llcache 32K,8,64 -e LLC-load-misses -- ./work walk
check_json small.json 'scope("walk").counters["LLC-load-misses:u"].total | near(2048; 1)'

# check_units COUNT STEPS...: each unit is counted once, whoever ran it.
check_units() {
  simulate steps.json --functions -e instructions -- ./work "${@:2}"
  check_json steps.json "scope(\"unit\").counters[\"instructions:u\"]
    | .total == $1 * 100002 and .status == \"measured\""
}
check_units 8 unit thread fork fork-twice fork-thread signal unit
check_units 1000 alarms
check_units 6 unit fork thread exec unit fork spawn unit

# Valgrind's own settings must not change the counts.
VALGRIND_OPTS=--instr-atstart=no simulate ten.json -r 10 -e instructions -- ./work unit
check_json ten.json '.scopes[0].counters["instructions:u"].samples
  | length == 10 and min == max and min > 100002'

# What could not be counted is said.
simulate gap.json -- ./work killed-child
check_json gap.json '.scopes[0].counters["instructions:u"].status == "estimated"
  and ([.findings[] | select(.id == "unattributed")] | length == 1)'
check_status 137 tare stat --simulate -o killed.json -- ./work killed
check_json killed.json 'all(.scopes[0].counters[]; .status == "unavailable")'
check_status 134 tare stat --simulate --functions -o abort.json -- ./work unit abort
check_json abort.json 'scope("unit").counters["instructions:u"].total == 100002'
check_no_litter
