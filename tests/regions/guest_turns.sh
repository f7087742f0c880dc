#!/usr/bin/env bash
# Regions with more events than the PMU has counters.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"

events=$(printf 'armv8_pmuv3/inst_retired,name=i%d/u,' {1..12})
# shellcheck disable=SC2016
"$TARE_SOURCE/tests/guest/run" "export TARE_EVENTS=${events%,}"'
  for access in 0 1; do
    echo $access >/proc/sys/kernel/perf_user_access
    for case in millions:60 millions:1 under-one-region:2000 one-long-call:200; do
      TARE_OUTPUT=${case%:*}-${case#*:}-$access.json regions_cases ${case%:*} ${case#*:}
    done
  done
  TARE_TRACE=200 TARE_OUTPUT=periodic.json regions_cases periodic 200
  TARE_EVENTS={instructions:u,instructions:k} TARE_OUTPUT=crowded.json perf stat -o /dev/null -a \
    -e instructions:D,instructions:D,instructions:D,instructions:D,instructions:D regions_cases millions 60
  unset TARE_EVENTS
  for delay in 0 20; do
    TARE_OUTPUT=displaced-$delay.json perf stat -o /dev/null -a -D $delay -e cycles:D,instructions:D regions_known
  done'

twelve='def twelve($name): [scope($name).counters | to_entries[] | select(.key | test("^i[0-9]+$")).value]
          | if length == 12 then .[] else error("not twelve") end;
        def holds($truth): .status == "estimated" and .low <= $truth and $truth <= .high;'
for access in 0 1; do
  check_json millions-60-$access.json "$twelve"'
    all(twelve("million"); holds(60000060) and (.total | near(60000060; 240)) and .coverage > 0.25)'
  check_json millions-1-$access.json "$twelve"'
    all(twelve("million"); (.status == "measured" and (.total | near(1000001; 4))) or (.status == "unavailable" and .total == null))
    and any(twelve("million"); .status == "measured") and finding("window-too-short")'
  # No switch can be made under one long region, so the kernel rotates: inner calls stay exact.
  check_json under-one-region-2000-$access.json "$twelve"'
    all(twelve("step"); holds(200002000) and (.mean | near(100001; 4)))
    and all(twelve("outer"); holds(200010000) and (.total | near(200010000; 5000000)))'
  check_json one-long-call-200-$access.json "$twelve"'
    all(twelve("long"); holds(200000800) and (.total | near(200000800; 4000000)) and (.coverage | near(0.5; 0.1)))'
done

# Locking on to the period would give one group 240 million and the other 480.
check_json periodic.json "$twelve"' all(twelve("periodic"); .total | near(360000700; 50000000))'
# Taking turns costs about 1%: the gaps between calls, once every group has been calibrated.
check_json periodic.json 'scope("periodic").calls[20:] | (.[-1].end - .[0].start) / (map(.end - .start) | add) | near(1.01; 0.007)'
check_json crowded.json 'scope("million").counters | (.["instructions:u"].total | near(60000060; 240)) and .["instructions:k"].total != null'

# Another user has the counters that the default probes read in place, from the start or from midway.
# shellcheck disable=SC2016
for delay in 0 20; do
  check_json displaced-$delay.json 'all(({nothing: 0, leaf: 301, big: 100001} | to_entries[]) as $known |
    scope($known.key).counters["instructions:u", "cycles:u"].mean | near($known.value; 4); .)'
done
