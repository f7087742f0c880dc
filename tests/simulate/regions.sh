#!/bin/bash
# Regions under simulation: known counts, net of the probes.
# shellcheck source=tests/simulate/common.sh
. "$TARE_SOURCE/tests/simulate/common.sh"
[[ -z ${TARE_SANITIZE:-} ]] || skip "Valgrind cannot run a sanitized libtare"

with_tare=(-I"$TARE_SOURCE/include" -L"$TARE_BUILD" -ltare "-Wl,-rpath,$TARE_BUILD")
build regions regions.c "${with_tare[@]}"
build unoptimised regions.c -O0 "${with_tare[@]}"

# check_region FILE NAME CALLS INSTRUCTIONS [TOLERANCE]: every call is within 4 unless told.
check_region() {
  check_json "$1" "scope(\"$2\") | .count == $3 and (.counters[\"instructions:u\"]
    | .status == \"measured\" and .source == \"simulator\" and all(.min, .max; near($4; ${5:-4})))"
}

for program in regions unoptimised; do
  for run in nested:20 once:1; do
    simulate nested.json -- ./$program "${run%:*}"
    check_region nested.json empty "${run#*:}" 0
    check_region nested.json inner "${run#*:}" 61
    check_region nested.json outer "${run#*:}" 2062
    check_json nested.json 'scope("inner").parent == scope("outer").id
      and scope("outer").counters["branches:u"].mean == 1030'
  done
done
for run in regions:0 unoptimised:4; do
  simulate handles.json -- "./${run%:*}" handles
  check_region handles.json 'two\nlines' 3 201 "${run#*:}"
  check_region handles.json scope 3 401 "${run#*:}"
done
check_json nested.json '.scopes[0].counters["instructions:u"] | (.breakdown | add) == .total'

# Of 64 lines, only those of the caller's own stack and call sites may have left the cache.
simulate warm.json -e L1-dcache-loads,L1-dcache-load-misses --dcache 4K,1,64 -- ./regions warm
check_json warm.json 'scope("again").counters
  | .["L1-dcache-loads:u"].total == 64 and .["L1-dcache-load-misses:u"].total <= 3'

# Other threads' work stays out of a region.
simulate threads.json -- ./regions threads
check_region threads.json leaf 30 201
check_json threads.json '(scope("leaf").threads | length) == 3
  and (scope("waiting").counters["instructions:u"].total | near(125000; 5000))'

# All threads: each call holds 4.2 million instructions of loops, and some thousands of libc's.
simulate all.json --functions -e instructions,branches -- ./regions all
check_region all.json solve 3 4205000 5000
check_region all.json alone 3 201
check_region all.json leaf 3 201
# shellcheck disable=SC2016
check_json all.json 'def total: .counters["instructions:u"].total;
  (scope("caller") | total) as $own | scope("solve")
  | [.threads[].totals["instructions:u"]] as $shares
  | all(.counters[]; .covers == "process") and (has("graph") | not)
    and ($shares | add) == total and ($shares[0] | near($own; 12)) and $own < 20000
    and (.counters["branches:u"].min | near(2101000; 1000))
    and ($shares[1:] | sort | length == 7 and (.[0] | near(600503; 500)) and all(.[1:][]; near(2000501; 500)))'
check_json all.json 'scope("caller") | .counters["instructions:u"].covers == "thread" and has("graph")'

# Ten calls before a fork, ten in each process after it, and ten after an exec and before a crash.
check_status 134 tare stat --simulate -o processes.json -- ./regions processes
check_region processes.json leaf 40 201
check_json processes.json 'scope("forking").count == 1 and (finding("unbalanced-region") | not)'

simulate many.json -e instructions -- ./regions many
check_json many.json 'scope("varied") | .count == 21000 and (.counters["instructions:u"]
  | .status == "measured" and .max - .min == 401 and .total == 21000 * .min + 5250 * 401)'
check_json many.json 'last(.scopes[] | select(.name == "varied"))
  | .count == 1 and .counters["instructions:u"].status == "measured"'
simulate again.json -e instructions -- ./regions many
check_json again.json "[.scopes[].counters[].total] == $(jq -c '[.scopes[].counters[].total]' many.json)"

simulate unbalanced.json -- ./regions unbalanced
check_json unbalanced.json 'finding("unbalanced-region") and scope("whole").count == 1'

(
  ulimit -n 100
  simulate starved.json -- ./regions starved
)
check_region starved.json leaf 1 201

TARE_REGIONS=off simulate off.json -- ./regions nested
check_json off.json '.scopes | length == 1'
check_status 0 env TARE_SIMULATE="$TMPDIR" ./regions nested
check_no_litter
