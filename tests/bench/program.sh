#!/usr/bin/env bash
# A benchmark program by itself: counts for an iteration, verdicts, findings and refusals.
# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
need_counting user
faults='def faults: first(.counters[] | select(.event == "page-faults"));'

check_status 0 bench_known --list --filter 'f*'
[[ $(xargs <out) == 'faults/four faults/five fresh/pages/2 fresh/pages/8 fresh/pages/32' ]] || fail "$(cat out)"

check_status 0 bench_known -d 40 -e page-faults --filter 'f*' -o known.json -o known.md -o known.html -o known.csv
check_json known.json "$faults"'[.scopes[] | [.name, .kind, faults.median, .details.items / .count]] == [
  ["faults/four", "benchmark", 4, 2], ["faults/five", "benchmark", 5, 5], ["fresh/pages/2", "benchmark", 2, 2],
  ["fresh/pages/8", "benchmark", 8, 8], ["fresh/pages/32", "benchmark", 32, 32]]'
check_json known.json "$faults"'all(.scopes[]; faults as $f | ($f.mean | near($f.median; 0.02)) and
  ($f.total / .count | near($f.mean; 0.001)))'
check_json known.json '[.comparisons[] | select(.counter | startswith("page-faults")) |
  [.baseline, .scope, .verdict, (.change_percent | round)]] == [[1, 2, "more", 25]]'
check_text out '^  faults/five +5 +\+25\.0% .* more$'
check_text out '^  fresh/pages +2 … 32 +2 … 32 +size\^1\.00 +size\^1\.00$'
check_text out 'Covers: calling thread only'
tare report known.json | diff - out || fail "a stored result reads differently"
check_status 0 bench_known -d 20 -e page-faults --filter faults --same 30 --format json
check_json out '.comparisons[0].verdict == "same"'

# A set-up of 200 ms runs once, and its 64 faults are not the loop's.
SET_UPS=set-ups check_status 0 bench_known -d 20 --filter slow -o slow.json
[[ $(wc -l <set-ups) == 1 ]] || fail "the set-up ran $(wc -l <set-ups) times"
check_json slow.json "$faults"'.scopes[0] | .details.processes == 1 and faults.total < 8 and
  .counters["wall-time"].total < 200e6'

check_status 0 bench_known -d 200 --filter rare --same 20 --format json
check_json out '.comparisons[0] | .counter == "wall-time" and .verdict != "same" and .verdict != "less"'

# Waits for a CPU are left out for every rival, or for none.
cpu=$(sed -n 's/^Cpus_allowed_list:.*[^0-9]//p' /proc/self/status)
timeout 60 taskset -c "$cpu" compare_spin 100000000000 &
taskset -c "$cpu" bench_known -d 20 --filter waits/works -o one.json >/dev/null
taskset -c "$cpu" bench_known -d 20 --filter waits -o both.json >/dev/null
kill $!
check_json one.json '.scopes[0].details.waited_ns > 1e6'
check_json both.json '[.scopes[].details.waited_ns] == [0, 0]'

check_status 1 bench_known -d 20 --filter removed --strict -o removed.json
check_json removed.json 'finding("empty-body")'
check_status 0 bench_kept -d 10 --strict

check_status 1 bench_faulty -d 10 --format json
check_json out '[.scopes[].name] == ["right/prints"] and
  [.findings[] | select(.id == "benchmark-failed") | .message] == [
    "loop/missing failed: it never reached a TARE_BENCH_LOOP.",
    "leaves/early failed: it left its loop by break or return.",
    "loops/twice failed: it has a second TARE_BENCH_LOOP.",
    "fresh/skipped failed: it jumped out of TARE_BENCH_FRESH.",
    "dies/inside failed: it was killed by signal 9 (Killed).",
    "checks/afterwards failed: it exited with status 3."]'
check_text err '^set up$'

refuses() {
  check_status 2 bench_known "${@:2}"
  check_text err "$1"
}
refuses "no benchmark matches 'x'" --filter x
refuses 'takes a whole number' -d 0
refuses 'use --filter' faults
refuses 'unknown option --benchmark_filter' --benchmark_filter=x
refuses 'cylces' -e cylces
refuses 'missing/a.json' -o missing/a.json
