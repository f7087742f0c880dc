#!/usr/bin/env bash
# When events take turns over heavy tails, an interval holds the truth or is not given.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"

events=$(printf 'armv8_pmuv3/inst_retired,name=i%d/u,' {1..12})
# shellcheck disable=SC2016
"$TARE_SOURCE/tests/guest/run" "export TARE_EVENTS=${events%,}"'
  for kind in steady rehash collect cold; do
    for cost in 300000 20000000; do
      TARE_OUTPUT=$kind-$cost.json experiment_tails $kind $cost >$kind-$cost.spins
    done
  done'

counters='[scope("insert").counters | to_entries[] | select(.key | test("^i[0-9]+$")).value]'
for profile in *.json; do
  truth=$((2 * $(<"${profile%json}spins")))
  check_json "$profile" "$counters"' | length == 12 and all(.low == null or (.low <= '$truth' and '$truth' <= .high))'
done
check_json steady-300000.json "$counters"' | all(.high - .low | near(0; 600000))'
# Two giant calls: a group that saw neither has no interval, and one that saw one has a wide one.
check_json collect-20000000.json "$counters"' | any(.low == null or .high > 2 * .low)'
