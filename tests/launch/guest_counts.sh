#!/usr/bin/env bash
# Commands on an exact PMU.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"

# shellcheck disable=SC2016
"$TARE_SOURCE/tests/guest/run" '
  named() { for i in $(seq $1); do printf "armv8_pmuv3/inst_retired,name=i$i/u,"; done; printf task-clock; }
  run() { name=$1; shift; tare stat -o $name.json "$@" >/dev/null 2>$name.txt || cat $name.txt >&2; }
  run tiny stat_tiny
  # Each tool adds variables, and each variable costs this small ls about 1% as it starts.
  export PREFIX=/usr PERF_BUILDID_DIR=/tmp TARE_STORE=
  run ls ls /
  perf stat -x, -e instructions:u -o perf.csv ls / >/dev/null
  unset TARE_STORE
  run known stat_work known 200
  run known_once -e instructions:u stat_work known 200
  run known_twice -e instructions:u stat_work known 400
  run reruns -r 2 -e "$(named 12),{cycles:u,instructions:u}" stat_tiny
  run long -e "$(named 12)" stat_work spin 150
  run short -e "$(named 12)" stat_tiny
  for job in 30:5 6:40; do
    many="for i in \$(seq ${job%:*}); do stat_work spin ${job#*:}; done"
    run many-$job-whole -e instructions:u sh -c "$many"
    run many-$job-shared -e "$(named 12)" sh -c "$many"
    run many-$job-ranged -e "$(named 12)" -D 0-60000 sh -c "$many"
  done
  run region_reruns -r 2 -e "$(named 5)" stat_work known 100
  run region_single -e "$(named 5)" stat_work known 100
  run observer --observer -r 6 -e instructions:u stat_work known 1200
  as_nobody tare stat -o nobody.json stat_work known 10 2>/dev/null
  run cpu -a -e instructions:u stat_work spin 20
  launch_launch >launch.txt 2>&1 || cat launch.txt >&2
'
check_text launch.txt PASSED

# From exec to exit and no more, with user and kernel adding up.
check_json tiny.json '.scopes[0].counters | (.["instructions:u"].total | near(2000005; 1)) and
  .instructions.total == .["instructions:u"].total + .["instructions:k"].total and
  .cycles.total == .["cycles:u"].total + .["cycles:k"].total'
check_json tiny.json '.scopes[0].counters["peak-rss"].max < 300000'

by_perf=$(awk -F, '$3 == "instructions:u" { print $1 }' perf.csv)
check_json ls.json '.scopes[0].counters | (.["instructions:u"].total | near('"$by_perf; $by_perf"' / 100)) and
  .["instructions:k"].total > .["instructions:u"].total'
for clean in tiny ls; do check_json $clean.json 'all(.findings[]; .severity != "warning")'; done

# The default set fits twice, and each part of the account has its known value.
check_json known.json 'all(.scopes[].counters[]; .status != "estimated") and
  (scope("long").counters["instructions:u"].mean | near(20001; 4)) and
  .scopes[0].counters["instructions:k"].status == "measured"'
check_json known.json '.scopes[0].counters["instructions:u"] | .total as $total | .breakdown |
  (.regions | near(200 * 20403; 200 * 8)) and .regions + .probes + .outside == $total'
outside=$(jq '.scopes[0].counters["instructions:u"].breakdown.outside' known_once.json)
check_json known_twice.json '.scopes[0].counters["instructions:u"].breakdown.outside - '"$outside"' |
  near(200 * 10001; 200 * 100)'

named='[.counters | to_entries[] | select(.key | test("^i[0-9]")) | .value]'
# Repeated, every count is measured and a ratio stays in one window.
check_json reruns.json '.scopes[0] | .count == 2 and ('"$named"' | length == 12 and
  all(.status == "measured" and (.mean | near(2000005; 1))))'
check_json reruns.json '.scopes[0] | .counters["cycles:u"].window == .counters["instructions:u"].window and
  ([.counters[].window] | unique | length) > 2 and any(.metrics[]; .status == "measured" and .value == 1)'
# Once, each is an estimate whose interval holds the truth, or is withheld.
check_json long.json 'finding("multiplexed") and (.scopes[0] | '"$named"' | length == 12 and
  all(.status == "estimated" and .coverage < 0.9 and .low <= 150.4e6 and 150e6 <= .high and
      .high - .low < 45e6))'
check_json short.json 'finding("window-too-short") and (.scopes[0] | '"$named"' |
  all((.status == "unavailable" and .total == null) or (.total | near(2000005; 1))))'

# Five events fit once but not twice.
check_json region_reruns.json 'scope("long") | .count == 200 and
  ('"$named"' | length == 5 and all(.status == "measured" and (.mean | near(20001; 4))))'
check_json region_reruns.json '(finding("multiplexed") | not) and (.scopes[0] | '"$named"' |
  all(.status == "measured" and (.breakdown.regions | near(200 * 20403; 200 * 8))))'
check_json region_single.json 'any(.findings[]; .id == "multiplexed" and (.message | test("twice")))'

check_json observer.json '(finding("observer-effect") | not) and
  (first(.comparisons[] | select(.counter == "instructions:u")).details | .calibrated as $calibrated |
   .difference | near($calibrated; $calibrated / 3))'

check_json nobody.json 'finding("user-only") and (scope("long").counters["instructions:u"].mean | near(20001; 4)) and
  (.scopes[0].counters | .["instructions:u"].status == "measured" and .instructions.total == null)'
check_json cpu.json '.scopes[0].counters["instructions:u"] | .covers == "cpu" and (.total | near(20.5e6; 0.5e6))'

# Each process starts with the same events on the PMU. An interval allows for that, or is not given.
for file in many-*-{shared,ranged}.json; do
  truth=$(jq '.scopes[0].counters["instructions:u"].total' "${file%-*}-whole.json")
  check_json "$file" ".scopes[0] | $named"' | length == 12 and
    all(.status == "unavailable" or (.low <= '"$truth"' and '"$truth"' <= .high))'
done
check_json many-6:40-ranged.json ".scopes[0] | $named"' | all(.status == "estimated")'
