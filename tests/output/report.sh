#!/bin/bash
# What tare report shows, in each format.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
unset COLUMNS
jq '.comparisons = [] | .scopes |= map(select(.kind == "command" and .id == 1 or .kind == "region"))' \
  "$TARE_SOURCE/tests/released/version1.json" >p.json

fits() {
  [[ $(jq -Rn '[inputs | length] | max' "$1") -le 80 ]] || fail "a line is over 80 columns: $(cat "$1")"
}

check_status 0 tare report -v p.json -o p.md -o p.csv -o again.json
fits out
check_text out '^  3 runs, whole process, user and kernel'
check_text out '^  instructions +3\.00M +1\.00M +4,000,000 +1\.50 per cycle$'
check_text out '^  wall-time +12\.0 ms +±8\.3%'
check_text out 'unavailable: cache-misses \(this CPU has no such event\)'
check_text out '^  instructions:u +2\.00M +66\.7% +120k +4\.0% +879k +29\.3%$'
check_text out 'calling thread only, user space only, net of probes'
check_text out '~1\.00M ±1\.0%'
check_text out '^    parse +2,001 +0 +2,001 +2,001 +2,001 +2,001$'
check_text out '^warning\[host-mismatch\]: The profiles'
check_text p.md '^\| instructions \| 3\.00M \| 1\.00M \| 4,000,000 \|'
check_text p.csv '^2,parse,1,thread 40,1000,1900,2001,400,10,2\.5$'
check_text p.csv '^2,parse,2,thread 41,2000,2800,2001,,,$'
check_json again.json 'scope("parse").counters["branches:u"].low == 990000'
check_status 1 tare report --strict p.json

# --format names the file's format when there is one; -o - replaces the table.
check_status 0 tare report p.json --format json -o p.txt
check_json p.txt '.tare == 1'
check_text out 'whole process'
tare report p.json --format json -o /dev/stdout >only.json
check_json only.json '.tare == 1'

# Several files add up, and a formula given once is kept.
tare report p.json -M 'per-branch=instructions/branches,k=instructions:k/instructions' -o m.json >out
tare report m.json m.json -o twice.json >out
check_json twice.json '.scopes[0] | .count == 6 and .metrics.k.value == 0.25 and (.counters["wall-time"].samples | length) == 6'
check_json twice.json 'scope("parse") | .count == 6000 and .metrics["per-branch"].status == "unavailable"'

# Findings quote the sums, not the first file.
jq -n '{tare: 1, scopes: [{name: "r", count: 100, details: {migrated_calls: 5}}]}' |
  tare report - -o moved.json >out
tare report moved.json moved.json -o twice.json >out
check_json twice.json '[.findings[].message] == ["\"r\" moved to another CPU in 10 of 200 calls."]'

# A name of the user's own does not hide that the kernel was left out.
jq '.scopes[].counters.mine = {privilege: "user", total: 6}' p.json | tare report - >out
check_text out '^  mine \(user\) +2$'
check_text out '^  total .*mine \(user\)'

# Names stay text.
jq '.scopes[1] |= (.name = "=1+1,\"\u001b[31m|<b>" | del(.calls))' p.json >odd.json
tare report odd.json -o odd.csv -o odd.md >out
! grep -q $'\033' out odd.csv odd.md || fail 'an escape got through'
check_text odd.csv "^2,1,region,\"'=1\\+1,\"\"\\\\x1b\\[31m\\|<b>\",3000,,,instructions:u,instructions,user,thread,hardware,measured,count,6003000,"
check_text odd.md '\\\|\\<b\\>'
[[ $(grep -v region, odd.csv | awk -F, '{print NF}' | sort -u) == 32 ]] || fail 'rows differ in length'

# Many regions and counters stay compact, and the largest are kept.
jq -n '{tare: 1, scopes: [range(500) as $i | {name: "a_rather_long_region_name_number_\($i)", count: 10, counters:
  ([range(12) | {key: "event-number-\(.)", value: {total: (($i + 1) * 123456789), mean: 1.5, stddev: 1, min: 1, median: 1, p99: 2, max: 3}}]
  | from_entries)}]}' >many.json
tare report many.json >out
fits out
check_text out 'and 488 smaller regions, which -v shows'
check_text out '_499 +10 +61,728,394,500'
[[ $(wc -l <out) -le 40 ]] || fail "$(wc -l <out) lines"

# A reader that leaves early is not worth a message, and hides no other failure.
into_head() {
  tare report many.json --format csv "$@" | head -n 1
}
check_status 141 into_head
[[ ! -s err ]] || fail "$(cat err)"
check_status 141 into_head -o - -o kept.csv
[[ ! -s err && $(wc -l <kept.csv) == 6001 ]] || fail "$(cat err) $(wc -l kept.csv)"
check_status 2 into_head -o /dev/full -o -
check_text err 'cannot write /dev/full'

# A real recursion: 3 calls at each of 20 levels.
TARE_OUTPUT=real.json output_regions
tare report real.json >out
fits out
check_text out '^ +descend \(all deeper\) +54 '

# perf's output gets the same audit.
printf '%s\n' '6.00,msec,task-clock,6000000,100.00,,' '14300,,cycles,3000000,50.00,,' \
  '12600000,,instructions,1200000,20.00,,' '<not counted>,,branches,0,0.00,,' >perf.csv
check_status 1 tare report --strict perf.csv -o perf.json
check_json perf.json 'finding("implausible-ratio") and finding("multiplexed") and finding("window-too-short")'
check_json perf.json '.scopes[0].metrics.ipc.status == "unavailable"'
