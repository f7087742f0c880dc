#!/usr/bin/env bash
# What starting and counting a command costs, beside hyperfine and perf stat.
set -euo pipefail
for tool in hyperfine perf; do
  command -v $tool >/dev/null || { echo "stat: skipped, because $tool is missing"; exit 0; }
done
runs=1000 rounds=7 singles=41 cold=5
[[ -z ${BENCH_QUICK:-} ]] || runs=20 rounds=1 singles=3 cold=1
true=$(type -P true)
events=task-clock,page-faults,context-switches,cpu-migrations

microseconds() {
  local start=${EPOCHREALTIME//[.,]/}
  "$@" >/dev/null 2>&1 || { echo "stat: failed: $*" >&2; exit 1; }
  echo $((${EPOCHREALTIME//[.,]/} - start))
}

median() {
  printf '%s\n' "$@" | sort -n | sed -n "$((($# + 1) / 2))p"
}

# race LABEL TARGET ROUNDS PAUSE RUNS: alternates the commands in the arrays `ours` and `peer`.
race() {
  local own=() other=()
  for ((round = 0; round < $3; round++)); do
    sleep "$4"
    own+=("$(microseconds "${ours[@]}")")
    sleep "$4"
    other+=("$(microseconds "${peer[@]}")")
  done
  awk -v label="$1" -v target="$2" -v runs="$5" -v own="$(median "${own[@]}")" \
    -v other="$(median "${other[@]}")" 'BEGIN {
      printf "%-42s %8.0f %8.0f %6.2f %7s  %s\n", label, own / runs, other / runs, own / other,
        target ? "<= " target : "", !target ? "" : own / other <= target ? "met" : "MISSED" }'
}

printf '%-42s %8s %8s %6s %7s\n' "Microseconds for each run of true" tare peer ratio target
ours=("$TARE" stat -r "$runs" -e wall-time -- "$true")
peer=(hyperfine -N --style none --runs "$runs" "$true")
race "times only, against hyperfine -N" 1.00 "$rounds" 0 "$runs"

ours=("$TARE" stat -r "$runs" -e "$events" -- "$true")
peer=(perf stat -r "$runs" -e "$events" -- "$true")
race "four counters, against perf stat -r" 1.00 "$rounds" 0 "$runs"

ours=("$TARE" stat -- "$true")
peer=(perf stat -- "$true")
race "one run, against perf stat" 0.33 "$singles" 0 1
# A second after its last per-task event closes, the kernel unhooks perf from the scheduler. The
# next tool to open one, whichever it is, waits for it to be hooked in again.
race "one run, with perf idle in the kernel" "" "$cold" 1.2 1
