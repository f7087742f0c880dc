#!/usr/bin/env bash
# perf stat's and hyperfine's results, in the forms that those tools write.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
read_back() {
  check_status 0 tare report --format json "$1"
  check_json out "${3:-.scopes[0].counters} | $2"
}

cat >plain.csv <<'END'
the command's own output, 1, 2
# started on Mon Jan  5 10:00:00 2026

2.25,msec,task-clock:u,2252805,100.00,0.015,CPUs utilized
75,,faults:u,2252805,100.00,33.292,K/sec
0,,context-switches:u,2252805,100.00,0.000,/sec
9007199254740993,,instructions,1126402,50.00,0.50,insn per cycle
,,,,,0.25,stalled cycles per insn
78,,cpu/event=0x3c,umask=1/k,2252805,100.00,,
<not supported>,,cycles,0,100.00,,
<not counted>,,branches,0,0.00,,
155205140,ns,duration_time,155205140,100.00,68.894,G/sec
1.25,Joules,power/energy-pkg/,2252805,100.00,,
END
read_back plain.csv '(.["task-clock:u"] | .total == 2250000 and .unit == "ns" and .privilege == "all")
  and (.["faults:u"] | .event == "page-faults" and .privilege == "user" and .status == "measured" and .total == 75)
  and (.instructions | .status == "estimated" and .coverage == 0.5 and .low == null)
  and (.["cpu/event=0x3c,umask=1/k"] | .total == 78 and .privilege == "kernel")
  and all(.cycles, .branches, .["context-switches:u"]; .status == "unavailable" and .total == null)
  and .duration_time.event == "wall-time" and .["power/energy-pkg/ (micro-Joules)"].total == 1250000'
check_text out 9007199254740993

grep -v 'cpu/' plain.csv | tail -n +2 >simple.csv
tare report --format json simple.csv | jq .scopes >expected
for script in 's/,/;/g' 's/,/\t/g' 's/,/|/g' 's/,/:/g' 's/,/ /g' 's/,/::/g' 's/,/, /g' 's/$/\r/' \
  's/,/;/g; s/\./,/g' '/^[0-9<]/s/[^,]*/"&"/g' '1s/^/\xef\xbb\xbf/'; do
  sed "$script" simple.csv >variant.csv
  tare report --format json variant.csv | jq .scopes | cmp - expected || fail "after sed '$script'"
done

printf '71,,page-faults,1.69%%,1533554,100.00,37.732,K/sec\n' >repeated.csv
read_back repeated.csv '.["page-faults"] | .mean == 71 and .details.standard_error_percent == 1.69 and .stddev == null'
check_status 0 tare report repeated.csv
check_text out 'means of several runs'
printf '%s,,cs,10,100.00,,\n5,,faults,10,100.00,,\n' 1 2 6 >appended.csv
read_back appended.csv '.count == 3 and .counters.cs.samples == [1, 2, 6] and .counters.cs.median == 2' '.scopes[0]'
printf '1,,cycles,10,100.00,,\n5,,faults,10,100.00,,\n3,,cycles,10,100.00,,\n' >twice.csv
read_back twice.csv '.cycles.total == 1 and .["cycles#2"].total == 3'

cat >cpus.csv <<'END'
     0.100000000,CPU0,10,,cs,100,100.00,,
     0.100000000,CPU1,20,,cs,100,100.00,,
     0.100000000,CPU0,7,,cycles,100,100.00,,
     0.100000000,CPU1,<not counted>,,cycles,0,0.00,,
     0.250000000,CPU0,<not counted>,,cs,0,100.00,,
     0.250000000,CPU1,40,,cs,100,100.00,,
     0.250000000,CPU0,7,,cycles,100,100.00,,
     0.250000000,CPU1,7,,cycles,100,100.00,,
         summary,CPU0,10,,cs,100,100.00,,
         summary,CPU1,60,,cs,200,100.00,,
END
read_back cpus.csv '(.[0].counters | .cs.total == 70 and .cs.covers == "cpu" and .cycles.status == "unavailable")
  and (.[0].threads | map([.cpu, .totals.cs])) == [[0, 10], [1, 60]]
  and (.[1:] | map([.kind, .start, .end, .counters.cs.total, .counters.cycles.total])) ==
    [["interval", 0, 1e8, 30, null], ["interval", 1e8, 2.5e8, 40, 14]]' .scopes
printf 'S0-D0-C%d,2,76,,cs,100,100.00,,\nS0-D0-C%d,1,500,ns,duration_time,500,100.00,,\n' 0 0 1 1 >cores.csv
read_back cores.csv '.cs.total == 152 and .duration_time.total == 500'
printf 'my-app-15,3,,cs,100,100.00,,\nperf-16,2,,cs,100,100.00,,\n' >threads.csv
read_back threads.csv '.counters.cs.total == 5 and (.threads | map(.tid)) == [15, 16]' '.scopes[0]'

cat >perf.json <<'END'
{"interval" : 0.1, "cpu" : "0", "counter-value" : "1.500000", "unit" : "msec", "event" : "task-clock", "event-runtime" : 100, "pcnt-running" : 100.00, "metric-value" : 1.0, "metric-unit" : "CPUs utilized"}
{"interval" : 0.1, "cpu" : "0", "counter-value" : "80.000000", "unit" : "", "event" : "cycles:u", "variance" : 1.37, "event-runtime" : 25, "pcnt-running" : 25.00, "metric-value" : 0.0, "metric-unit" : "(null)"}
{"metric-value" : 0.5, "metric-unit" : "stalled cycles per insn"}
{"interval" : 0.1, "cpu" : "0", "counter-value" : "<not supported>", "unit" : "", "event" : "branches", "event-runtime" : 0, "pcnt-running" : 100.00}
END
read_back perf.json '.["task-clock"].total == 1500000 and .branches.status == "unavailable"
  and (.["cycles:u"] | .total == 80 and .status == "estimated" and .coverage == 0.25)'

printf '1000,,instructions:u,10,100.00,,\n' >before.csv
printf '1100;;instructions:u;10;100.00;;\n' >after.csv
check_status 1 tare diff --fail-above instructions=5% before.csv after.csv
check_text err '\+10.0%'
printf '7,,cycles,10,100.00,,\n' >other.csv
check_status 0 tare diff --format json before.csv other.csv
check_text out 'instructions:u before and cycles after'

refuses() {
  check_status 2 tare report "$1"
  check_text err "$2"
}
# skips FILE LINE: the rest is read, and a warning names that line.
skips() {
  read_back "$1" "any(.findings[]; .id == \"unread-input\" and (.message | test(\"line $2 \"))) and (.scopes[0].counters | length) == 1" .
}
printf '5,,faults,10,100.00,,\n123,,cycl' >cut.csv
skips cut.csv 2
printf '5,,faults,10,100.00,,\nN/A,,cycles,10,100.00,,\n' >edited.csv
skips edited.csv 2
printf '5;;faults;10;100,00;;\n7;;cycles;821 400;100,00;0,5;GHz\n' >grouped.csv
skips grouped.csv 2
printf 'step 4: 75,,cs,10,100.00,,\n5,,faults,10,100.00,,\n' >glued.csv
skips glued.csv 1
printf 'step 42.25,msec,task-clock,2252805,100.00,,\n' >glued.csv
read_back glued.csv '.["task-clock"].total == 2250000'
printf '5,,faults,10,100,00,,\n2,25,msec,task-clock,2252805,100,00,0,015,CPUs utilized\n' >commas.csv
read_back commas.csv '.faults.total == 5 and .["task-clock"].total == 2250000'
printf '2.250000,,task-clock,2250000,100.00,,\n2250000,,cpu-clock,2250000,100.00,,\n' >unitless.csv
read_back unitless.csv 'map(.total) == [2250000, 2250000]'
sed 's/ 100\.00/ 100,00/; s/1\.500000/1,500000/; s/"metric-value" : 1.0/"metric-value" : -nan/' perf.json >german.json
read_back german.json '.["task-clock"].total == 1500000 and length == 3'
printf '99999999999999999999,,faults,10,100.00,,\n' >huge.csv
refuses huge.csv 'huge.csv:1: .*64 bits'
head -c 300 perf.json >cut.json
skips cut.json 2

cat >hyperfine.json <<'END'
{"results": [
  {"command": "old", "mean": 0.1, "user": 0.06, "system": 0.02, "times": [0.099, 0.1, 0.101], "exit_codes": [0, 0, 0]},
  {"command": "new", "mean": 0.2, "user": 0.1, "system": 0.05, "times": [0.199, 0.2, 0.201], "exit_codes": [0, 1, null]}]}
END
read_back hyperfine.json '.["wall-time"].samples == [99000000, 100000000, 101000000]
  and .["cpu-time"].mean == 80000000 and .["cpu-time"].stddev == null'
check_json out '.scopes[1].details.failed_runs == 2 and (.comparisons[0] | .verdict == "more" and .details.method == "unpaired")'
jq '.results[0].times |= map(. * 1.5)' hyperfine.json >later.json
check_status 1 tare diff --fail-above wall-time=10% hyperfine.json later.json
check_text err "\+50.0% in 'old'"
jq '.results[1].times[2] = "slow"' hyperfine.json >bad.json
refuses bad.json 'results\[1\]: times\[2\]'
head -2 hyperfine.json >cut.json
refuses cut.json 'cut.json:3: '

# What the tools on this machine really write.
if perf stat -x, -e page-faults -o real.csv true 2>/dev/null; then
  faults=$(grep page-faults real.csv | cut -d, -f1)
  read_back real.csv ".[].total == $faults"
fi
if command -v hyperfine >/dev/null; then
  hyperfine -N -r 4 --export-json real.json true >/dev/null 2>&1
  read_back real.json ".[\"wall-time\"].mean | near($(jq '.results[0].mean * 1e9' real.json); 1)"
fi
