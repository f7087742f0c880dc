#!/bin/bash
# The engine on arm64, in the guest: known counts, and the guest's PMU as a second witness.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"

"$TARE_SOURCE/tests/guest/run" '
  simulate() { tare stat --simulate -o "$@" 2>>log || cat log >&2; }
  simulate calls.json --functions -e instructions --region tail --region middle -- simulate_calls
  simulate regions.json -- simulate_regions nested
  simulate steps.json --functions -e instructions -- simulate_work unit thread fork signal exec unit
  tare stat -e instructions:u -o counted.json -- simulate_regions nested 2>>log'

# shellcheck disable=SC2016
check_json calls.json '.scopes[0].graph as $g | def fn($n): first($g.functions[] | select(.name == $n));
  (fn("leaf") | .calls == 8 and .self == [1616]) and fn("tail").inclusive == [224]
  and (fn("thrice") | .inclusive[0] - .self[0] == 6 * 202)
  and (fn("recurse") | .calls == 5 and .self == .inclusive)
  and fn("catcher").calls == 2 and fn("catcher").self[0] > 80000
  and scope("tail").counters["instructions:u"].total == 224
  and (scope("middle") | .count == 2 and .counters["instructions:u"].max < 5000)'
check_json steps.json 'scope("unit").counters["instructions:u"].total == 5 * 100002'
for file in regions.json counted.json; do
  check_json $file 'def is($name; $count): scope($name).counters["instructions:u"].median | near($count; 4);
    is("empty"; 0) and is("inner"; 61) and is("outer"; 2062)'
done
