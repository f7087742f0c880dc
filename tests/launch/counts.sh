#!/usr/bin/env bash
# Known counts of a command, its threads, children and regions.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"
[[ -z ${TARE_SANITIZE:-} ]] || skip "a sanitizer adds faults of its own"
need_counting user

# Start-up takes 60 to 200 faults, and varies by a few.
check_status 0 tare stat -r 3 -o none.json -- stat_work faults 0
check_status 0 tare stat -r 3 -o some.json -- stat_work faults 2000
start=$(jq '.scopes[0].counters["page-faults:u"].mean' none.json)
check_json some.json '.scopes[0] | .kind == "command" and .count == 3 and
  .name == "stat_work faults 2000" and (.counters["page-faults:u"] | .covers == "process" and
  .privilege == "user" and (.samples | length == 3 and all(near(6000 + '"$start"'; 20))))'
check_json some.json '.scopes[0].counters | .["page-faults:k"].status == "unavailable" or
  .["page-faults"].total == .["page-faults:u"].total + .["page-faults:k"].total'
check_json some.json '.scopes[0].counters["peak-rss"] | .total == null and .unit == "bytes" and
  (.mean / '"$(getconf PAGESIZE)"' | . > 5800 and . < 7000)'

# Each run is counted afresh.
check_status 0 tare stat -r 200 -e page-faults:u -o many.json true
check_json many.json '.scopes[0].counters["page-faults:u"] | .max - .min < 15 and .min > 20'

check_status 0 tare stat -o sleep.json sleep 0.2
check_json sleep.json '.scopes[0].counters | .["wall-time"].total >= 2e8 and
  .["task-clock"].total < 1e8 and .["user-time"].total + .["system-time"].total < 1e8'

check_status 0 tare stat --all-user -e page-faults -e minor-faults -o user.json true
check_json user.json '.scopes[0].counters | keys_unsorted ==
  ["wall-time", "user-time", "system-time", "peak-rss", "page-faults:u", "minor-faults:u"]'

check_status 0 tare stat -M 'per-fault=task-clock/page-faults:u' -o metric.json true
check_json metric.json '.scopes[0] | (.counters["task-clock"].total / .counters["page-faults:u"].total)
  as $expected | .metrics["per-fault"].value | near($expected; 0.01)'

# Regions: of every run, of children, and of a process that was killed.
check_status 0 tare stat -r 2 -e page-faults:u -o regions.json sh -c 'stat_work regions 300; stat_work regions 300'
check_json regions.json 'scope("touch") | .count == 20 and .counters["page-faults:u"].total == 6000'
check_json regions.json '.scopes[0].counters["page-faults:u"] | .breakdown.regions == 6000 and
  .breakdown.outside > 1200 and (.breakdown | .regions + .probes + .outside) == .total'
check_status 137 tare stat -o killed.json stat_work killed 100
check_json killed.json 'scope("touch") | .count == 5 and
  (.counters["page-faults"] // .counters["page-faults:u"]).total == 500'

# Intervals add up to the whole.
check_status 0 tare stat -I 50 -e page-faults:u -o intervals.json sh -c 'sleep 0.2; stat_work faults 500'
check_json intervals.json '[.scopes[] | select(.kind == "interval")] as $all | ($all | length) >= 2 and
  ([$all[].counters["page-faults:u"].total] | add) == .scopes[0].counters["page-faults:u"].total and
  [$all[1:][].start] == [$all[:-1][].end]'
check_text err '^ +[0-9]+\.[0-9]{3} s +[0-9,]+  page-faults:u'

# perf's columns: value, unit, event, [variance,] run time, percent running, metric, its unit.
check_status 0 tare stat -x, -e task-clock,page-faults:u stat_work faults 1000
[[ $(wc -l <err) == 2 ]] || fail "two rows were asked for: $(cat err)"
check_text err '^[0-9]+\.[0-9]{2},msec,task-clock,[0-9]+,100\.00,[0-9.]*,[^,]*$'
check_text err '^3[0-9]{3},,page-faults:u,[0-9]+,100\.00,[0-9.]*,[^,]*$'
check_status 0 tare stat -x ';' -r 3 -e page-faults:u -o columns.csv -o columns.json true
check_text columns.csv '^[0-9]+;;page-faults:u;[0-9.]+%;[0-9]+;100\.00;'
check_json columns.json '.scopes[0].count == 3'
[[ ! -s err ]] || fail "-x with -o also printed: $(cat err)"
check_status 0 tare stat -x, -I 20 -e page-faults:u sleep 0.05
check_text err '^0\.[0-9]{9},[0-9]+,,page-faults:u,'
check_status 0 tare stat -x: -e page-faults:u true
check_text err '^[0-9]+::"page-faults:u":'
