#!/bin/bash
# How folding scales, how reading a trace compares with Python's json.load, and a profile's memory.
set -euo pipefail
export LC_ALL=C
inputs=$TARE_BUILD/programs/device_inputs
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

many=1000000 megabytes=100 rounds=5
if [[ -n ${BENCH_QUICK:-} ]]; then many=10000 megabytes=1 rounds=1; fi

# measure NAME COMMAND...: adds its seconds and its peak memory in KiB to the file NAME.
measure() {
  local start=$EPOCHREALTIME
  command time -f %M -o peak "${@:2}" >/dev/null
  echo "$start $EPOCHREALTIME $(<peak)" >>"$1"
}

# The fastest round's seconds, and the largest round's megabytes.
seconds() { awk 'NR == 1 || $2 - $1 < least { least = $2 - $1 } END { print least }' "$1"; }
memory() { awk '$3 > most { most = $3 } END { print most * 1024 / 1e6 }' "$1"; }

# row WHAT UNIT VALUE BASE MOST: VALUE / BASE must not exceed MOST.
row() {
  awk -v what="$1" -v unit="$2" -v value="$3" -v base="$4" -v most="$5" 'BEGIN {
    printf "%-44s %7.3g %-2s %7.3g %-2s %6.2f %7s  %s\n", what, value, unit, base, unit, value / base,
      "<= " most, value / base <= most ? "met" : "MISSED"
  }'
}

# fold_rows WHAT RECORDS_PER_LAYER
fold_rows() {
  "$inputs" records $((many / 10)) "$2" >few.csv
  "$inputs" records "$many" "$2" >many.csv
  rm -f few many
  for ((round = 0; round < rounds; round++)); do
    measure few "$TARE" report few.csv
    measure many "$TARE" report many.csv
  done
  row "$1: time, against a tenth" s "$(seconds many)" "$(seconds few)" 12
  row "$1: memory, against the limit" MB "$(memory many)" 300 1
}

echo "$many records in random order, and a trace of $megabytes MB; best of $rounds"
printf '%-44s %10s %10s %6s %7s\n' "" tare against ratio target
fold_rows "600 a layer" 600
fold_rows "1 a layer" 1

"$inputs" trace "$megabytes" >trace.json
for ((round = 0; round < rounds; round++)); do
  measure ours "$TARE" report trace.json
  measure python python3 -c 'import json; json.load(open("trace.json"))'
done
row "trace: time, against json.load" s "$(seconds ours)" "$(seconds python)" 1
row "trace: memory, against json.load" MB "$(memory ours)" "$(memory python)" 1

# profile_row WHAT INPUT: the memory that reading its profile takes.
profile_row() {
  "$TARE" report "$2" -o profile.json >/dev/null
  rm -f loading
  measure loading "$TARE" report profile.json
  row "profile of $1: memory, against size" MB "$(memory loading)" "$(stat -c %se-6 profile.json)" 10
}
awk -v n=$((many / 20)) 'BEGIN { for (i = 1; i <= n; i++) printf "%.9f,%d,,cs,1000,100.00,,\n", i / 10, i % 97 }' >intervals.csv
profile_row records few.csv
profile_row intervals intervals.csv
