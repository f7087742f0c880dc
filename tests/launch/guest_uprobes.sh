#!/usr/bin/env bash
# --region FUNCTION on an exact PMU, and a kernel that cannot inherit sampled readings.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"

# shellcheck disable=SC2016
"$TARE_SOURCE/tests/guest/run" '
  probed() { name=$1; shift; tare stat -e instructions:u -o $name.json "$@" 2>$name.txt; }
  probed shapes --region stepped --region emulated --region tail_call --region recursive stat_functions shapes 3
  probed deep --region recursive stat_functions shapes 70
  probed loops --region loop_first stat_functions loops 100
  probed family --region stepped sh -c "stat_functions family 1; :"
  TARE_REGIONS=off probed zlib --region compress --region deflate stat_functions deflates
  probed by_hand stat_functions deflates
  tare stat -o defaults.json --region stepped stat_functions shapes 1 2>defaults.txt
  as_nobody tare stat --region stepped stat_functions shapes 1 2>nobody.txt
  echo $? >>nobody.txt
'
counts='[.scopes[1:][] | [.name, .count, .counters["instructions:u"].median]]'
check_json shapes.json "$counts"' == [["stepped", 10, 202], ["emulated", 10, 103], ["tail_call", 10, 203],
  ["stepped", 10, 202], ["recursive", 10, 17], ["recursive", 10, 11], ["recursive", 10, 5]]'
check_json deep.json "$counts"' | .[0] == ["recursive", 10, 419]'
check_json loops.json "$counts"' == [["loop_first", 10, 201]]'
check_json family.json "$counts"' == [["stepped", 40, 202]]'
check_json defaults.json "$counts"' == [["stepped", 20, 202]] and
  scope("stepped").counters["cycles:u"].median == 202'
# By hand, the call and its four arguments are inside the region too.
by_hand=$(jq '.scopes[1].counters["instructions:u"].median' by_hand.json)
check_json zlib.json 'scope("deflate").count == 9 and
  ('"$by_hand"' - scope("compress").counters["instructions:u"].median | . >= 1 and . <= 10)'
check_text nobody.txt 'root or CAP_SYS_ADMIN.*--simulate'
check_text nobody.txt '^125$'
