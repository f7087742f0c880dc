#!/usr/bin/env bash
# Under the simulator a benchmark's counts are exact, and gate a change.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
[[ -z $TARE_SANITIZE ]] || skip "Valgrind cannot run a sanitized program"

tare stat --simulate -o old.json -- bench_known --filter '[nr][oe]*' 2>old.txt
check_json old.json '[.scopes[1:][] | [.kind, .parent, .name, .count, .counters["instructions:u"].mean]] == [
  ["benchmark", 1, "nops/hundred", 20, 100], ["benchmark", 1, "nops/more", 20, 102],
  ["benchmark", 1, "nops/fresh", 20, 100], ["benchmark", 1, "removed/unused", 20, 0]] and finding("empty-body")'
check_text old.txt '^  nops/more +102$'

MORE=1 tare stat --simulate --functions -o new.json -- bench_known --filter '[nr][oe]*' --iterations 7 2>/dev/null
check_status 1 tare diff --fail-above instructions=0.5% old.json new.json
check_text err "instructions:u \+0\.98% in 'nops/more'"
check_text out '^  nops/more +102 +103 '
check_status 0 tare diff --fail-above instructions=1% old.json new.json

# A new benchmark is no regression, and one that has gone cannot be judged.
tare stat --simulate -r 2 -o few.json -- bench_known --filter nops 2>/dev/null
check_json few.json 'scope("nops/more") | .count == 40 and .counters["instructions:u"].mean == 102'
check_status 0 tare diff --fail-above instructions=0% few.json old.json
check_status 1 tare diff --fail-above instructions=0% old.json few.json
check_text err "'removed/unused' is missing"

tare stat --simulate -o sizes.json -- bench_known --filter fresh 2>/dev/null
check_json sizes.json 'scope("fresh/pages/8").details | .items == 160 and .parameter_value == 8'
check_status 1 tare stat --simulate -- bench_faulty --filter leaves
check_text err 'leaves/early failed: it left its loop'

# Each has a process of its own here too.
check_status 0 tare stat --simulate -e instructions -- bench_known --filter apart
check_status 1 tare stat --simulate -e instructions -o faulty.json -- bench_faulty --filter '[dcr]*'
check_text err 'dies/inside failed: it was killed by signal 9'
check_text err 'checks/afterwards failed: it exited with status 3'
check_json faulty.json '[.scopes[1:][].name] == ["right/prints"]'

tare stat --simulate -e instructions -o inner.json -- bench_known --filter inner 2>/dev/null
check_json inner.json '[.scopes[1:][] | [.name, .details.has_regions]] == [["inner/region", 1]]'

# With no PMU among the events, the simulator says whether instructions explain a change in time.
placed='def placed: [.findings[] | select(.id == "layout-sensitive").message | split(" ")[0]];'
bench_known -d 150 -e wall-time --filter zeros -o variants.json >/dev/null
check_json variants.json "$placed"'[.comparisons[].verdict] == ["more", "more"] and placed == ["zeros/many"]'
tare compare --bench -d 150 -e wall-time -o builds.json {,'env MORE=1 '}'bench_known --filter zeros/few' >/dev/null
check_json builds.json "$placed"'placed == ["zeros/few"]'
PATH=/absent "$(type -P bench_known)" -d 20 -e wall-time --filter zeros --format json >alone.json
check_json alone.json "$placed"'placed == []'
