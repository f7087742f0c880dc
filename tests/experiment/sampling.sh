#!/usr/bin/env bash
# A sample of a region's calls cannot see the rare slow ones, so it gives no verdict and no pass.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"

export TARE_SAMPLE=100
TARE_EVENTS=wall-time TARE_OUTPUT=before.json experiment_tails collect 0 >spins
TARE_EVENTS=wall-time TARE_OUTPUT=after.json experiment_tails collect 10000000 >spins
check_json after.json 'finding("sampled") and (scope("insert").counters["wall-time"] | .status == "estimated" and .low == null)'
check_status 1 tare diff --fail-above wall-time=1000% before.json after.json
check_text err 'can hide any change'

check_status 0 tare compare -r 12 -e wall-time --same 50 -o paired.json 'experiment_tails collect 0' 'experiment_tails collect 10000000'
# shellcheck disable=SC2016
check_json paired.json '.scopes as $scopes | [.comparisons[] | select($scopes[.scope - 1].kind == "region")
  | [.verdict, .low, .details.assumed]] == [["unresolved", null, 1]]'
check_text out 'Regions by wall-time, mean of a call, in the median run'
unset TARE_SAMPLE

# Only cpu-time itself is tare's name. A count that is zero has no median ratio, and says so.
need_counting user
check_status 0 tare compare -r 9 -e 'cpu-time,software/config=2,name=my-cpu-time/u,major-faults:u' -o named.json true 'true 1'
check_json named.json '.scopes[0].counters | has("my-cpu-time") and has("cpu-time")'
check_text out '^ +median run '
check_text out '^ +major-faults:u \(mean\) '
