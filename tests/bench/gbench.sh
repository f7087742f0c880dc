#!/usr/bin/env bash
# Google Benchmark's JSON, in and out.
# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"

row() { # NAME ITERATIONS MICROSECONDS [MORE]
  echo "{\"name\": \"$1\", \"run_name\": \"$1\", \"run_type\": \"iteration\", \"iterations\": $2,
    \"real_time\": $3, \"cpu_time\": 2, \"time_unit\": \"us\"${4:+, $4}},"
}
aggregate() { # NAME KIND MILLISECONDS
  echo "{\"name\": \"$1_$2\", \"run_name\": \"$1\", \"run_type\": \"aggregate\", \"aggregate_name\": \"$2\",
    \"repetitions\": 5, \"iterations\": 5, \"real_time\": $3, \"cpu_time\": $3, \"time_unit\": \"ms\"},"
}
results() { # the digits before the point in BM_sort's times
  echo '{"context": {"date": "2020-01-02T03:04:05+00:00", "num_cpus": 4}, "benchmarks": ['
  for tenths in 0 1 2 3 4; do row BM_sort/8 100 "$1.$tenths"; done
  aggregate BM_sort/8 cv NaN
  row 'BM_NaN<a, b>' 1000 4 '"items_per_second": 5e6, "hits": 0.25, "rate": -Infinity'
  aggregate BM_summary mean 7
  aggregate BM_summary stddev 0.5
  echo '{"name": "BM_sort_BigO", "run_name": "BM_sort", "aggregate_name": "BigO", "big_o": "N"},'
  echo '{"name": "BM_broken", "error_occurred": true, "error_message": "no device", "iterations": 0}]}'
}
results 10 >old.json
results 20 | sed 's/$/\r/' >new.json

tare report -o read.json old.json >read.txt
check_json read.json '[.scopes[] | [.kind, .name, .count, (.counters["wall-time"].mean | round)]] == [
  ["benchmark", "BM_sort/8", 500, 10200], ["benchmark", "BM_NaN<a, b>", 1000, 4000],
  ["benchmark", "BM_summary", null, 7000000]]'
check_json read.json 'scope("BM_NaN<a, b>") | .details.items == 10000 and .metrics.hits.value == 0.25'
check_json read.json 'scope("BM_summary").counters["wall-time"].stddev == 500000'
check_text read.txt '^  BM_sort/8 +10\.2 µs$'
check_text read.txt 'BM_broken failed: no device'

check_status 1 tare diff --fail-above wall-time=50% -o diff.json old.json new.json
check_text err "wall-time \+98\.0% in 'BM_sort/8'"
check_json diff.json '[.comparisons[] | select(.counter == "wall-time" and .verdict == "more") | .change_percent | round] == [98]'

echo '{"context": {}, "benchmarks": [{"name": "a", "iterations": 1, "time_unit": "h"}]}' >bad.json
check_status 2 tare report bad.json
check_text err 'bad.json: benchmarks\[0\]: "time_unit"'

bench_known -d 10 --filter faults -o own.json -o own.gbench.json >/dev/null
tare report -o back.json own.gbench.json >/dev/null
jq -s . own.json own.gbench.json back.json >all.json
check_json all.json '.[0].scopes[0] as $own | $own.counters["wall-time"].mean as $mean |
  (.[1].benchmarks[0] | .name == "faults/four" and .iterations == $own.count and .time_unit == "ns" and
    (.real_time | near($mean; 0.001))) and
  (.[2].scopes[0] | (.counters["wall-time"].mean | near($mean; 0.001)) and .details.items == $own.details.items)'
tare compare -r 2 --format gbench true >command.json
check_json command.json '[.benchmarks[] | [.name, .iterations]] == [["true", 2]]'
