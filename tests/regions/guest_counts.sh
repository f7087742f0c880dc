#!/usr/bin/env bash
# Regions are right to the instruction on a real PMU driver, with user-space reads on and off.
# shellcheck source=tests/regions/common.sh
. "$TARE_SOURCE/tests/regions/common.sh"

# shellcheck disable=SC2016
"$TARE_SOURCE/tests/guest/run" '
  chmod 777 .
  for access in 1 0; do
    echo $access >/proc/sys/kernel/perf_user_access
    for program in regions_known regions_known_unoptimized; do
      TARE_OUTPUT=known-$access-$program.json $program
    done
    TARE_OUTPUT=known-$access-nobody.json TARE_EVENTS=instructions,cycles as_nobody regions_known
    tare stat -e instructions:u -o known-$access-stat.json regions_known 2>/dev/null
    TARE_OUTPUT=functions-$access.json regions_functions exported
    TARE_OUTPUT=functions-$access-unoptimized.json regions_functions_unoptimized
    TARE_OUTPUT=notes-$access.json regions_slow counted
    TARE_OUTPUT=closed-$access.json regions_hostile closes-all
    TARE_OUTPUT=yields-$access.json TARE_EVENTS=instructions:u regions_cases yields 50
  done
  echo 1 >/proc/sys/kernel/perf_user_access
  TARE_OUTPUT=sampled.json TARE_SAMPLE=4 regions_known
  TARE_OUTPUT=functions-sampled.json TARE_SAMPLE=4 regions_functions
  tare stat -e instructions:u -o functions-stat.json regions_functions 2>/dev/null
  TARE_OUTPUT=wraps.json TARE_EVENTS=instructions:u regions_cases one-long-call 4400'

instructions='def instructions($name): scope($name).counters["instructions:u"];'
for file in known-*.json; do
  check_json "$file" "$instructions"'
    all(({nothing: 0, leaf: 301, nest: 1103, big: 100001, once: 2002, late: 2001} | to_entries[]) as $known
        | instructions($known.key) | .status == "measured" and (.mean | near($known.value; 4)); .)
    and (instructions("handle").mean | near(501; 4)) and (instructions("nest").self / 300 | near(501; 4))'
done
check_json known-1-regions_known.json "$instructions"'
  instructions("big").overhead < 150 and (scope("big").metrics.ipc | (.value | near(1; 0.001)) and (.median | near(1; 0.01)))'
check_json known-1-nobody.json 'finding("user-only")'

# 300 x (1,103 + 100,001 + 501) + 2,002 are in regions, and 300 x 40,001 and the start outside them.
for access in 0 1; do
  check_json known-$access-stat.json '.scopes[0].counters["instructions:u"].breakdown
    | (.regions | near(30483502; 4800)) and .outside > 12000300 and .outside < 12000300 + 600000'
  check_json closed-$access.json "$instructions"' scope("work").count == 20 and instructions("work").status == "measured"'
  check_json yields-$access.json "$instructions"' instructions("switched").median - instructions("unswitched").median | near(0; 4)'
done

check_json sampled.json "$instructions"' (instructions("nest") | .status == "estimated" and (.mean | near(1103; 6)))
  and (instructions("leaf").mean | near(301; 4)) and instructions("once").status == "measured"'

for file in notes-{0,1}.json; do check_notes "$file"; done
for file in functions-{0,1,stat}.json; do check_functions "$file" 0; done
for file in functions-{0-unoptimized,1-unoptimized,sampled}.json; do check_functions "$file" 2; done

# Past 2^32 on a 32-bit counter. The loop around each million adds a few instructions.
check_json wraps.json "$instructions"' instructions("long") | .status == "measured" and (.total | near(4400017600; 10000))'
