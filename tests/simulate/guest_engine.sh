#!/bin/bash
# The engine on arm64, in the guest: known counts, and the guest's PMU as a second witness.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"

"$TARE_SOURCE/tests/guest/run" '
  simulate() { tare stat --simulate -o "$@" 2>>log || cat log >&2; }
  simulate calls.json --functions -e instructions --region tail --region middle -- simulate_calls
  simulate regions.json -- simulate_regions nested
  simulate steps.json --functions -e instructions -- /usr/bin/simulate_work unit thread fork signal exec unit
  simulate walk.json --functions -- simulate_work walk
  simulate all.json -e instructions -- simulate_regions all
  simulate maps.json -e instructions -- simulate_chance maps >maps
  tare stat -e instructions:u -o counted.json -- simulate_regions nested 2>>log'

# shellcheck disable=SC2016
check_json calls.json '.scopes[0].graph as $g | def fn($n): first($g.functions[] | select(.name == $n));
  (fn("leaf") | .calls == 8 and .self == [1616]) and fn("tail").inclusive == [224]
  and (fn("thrice") | .inclusive[0] - .self[0] == 6 * 202)
  and (fn("recurse") | .calls == 5 and .self == .inclusive)
  and fn("_start").inclusive[0] > fn("main").inclusive[0]
  and fn("catcher").calls == 2 and fn("catcher").self[0] > 80000
  and scope("tail").counters["instructions:u"].total == 224
  and (scope("middle") | .count == 2 and .counters["instructions:u"].max < 5000)'
check_json steps.json 'scope("unit").counters["instructions:u"].total == 5 * 100002'
check_json walk.json 'scope("walk").counters | .["L1-dcache-load-misses:u"].total == 2048
  and .["LLC-load-misses:u"].total == 1024 and .["branches:u"].total == 2048'
check_json all.json 'scope("solve").counters["instructions:u"]
  | .covers == "process" and (.median | near(4205000; 5000))'
check_text maps '/simulate_chance$'
! grep tare-engine maps || fail "the program sees the engine's mappings"
for file in regions.json counted.json; do
  check_json $file 'def is($name; $count): scope($name).counters["instructions:u"].median | near($count; 4);
    is("empty"; 0) and is("inner"; 61) and is("outer"; 2062)'
done
