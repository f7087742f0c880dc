#!/usr/bin/env bash
# How often tare compare is wrong, and what a run costs, beside hyperfine and perf stat.
# COMPARISONS sets how many tare makes for each row (10), at 10 s for all rows. hyperfine makes a
# fifth as many.
set -euo pipefail
for tool in hyperfine perf jq; do
  command -v $tool >/dev/null || { echo "compare: skipped, because $tool is missing"; exit 0; }
done
comparisons=${COMPARISONS:-10} duration=1000 runs=1000 rounds=5
[[ -z ${BENCH_QUICK:-} ]] || comparisons=1 duration=100 runs=20 rounds=1
peer_comparisons=$(((comparisons + 4) / 5)) neighbours=()

# One neighbour for each CPU, which works for 8 to 64 ms and rests for up to 9.
make_noise() {
  for ((cpu = 0; cpu < $(nproc); cpu++)); do
    while ./spin $((steps * (1 + RANDOM % 8))); do sleep 0.00$((RANDOM % 10)); done &
    neighbours+=($!)
  done
}

quieten() {
  ((${#neighbours[@]} == 0)) || kill "${neighbours[@]}"
  wait
  neighbours=()
}

scratch=$(mktemp -d)
trap 'quieten; rm -rf "$scratch"' EXIT
cd "$scratch"
ln -s "$TARE_BUILD/programs/compare_spin" spin

# Scales the loop until the whole command takes 8 ms.
steps=4000000
for _ in 1 2 3; do
  "$TARE" compare -r 15 -e cpu-time --format json "./spin $steps" >result.json
  steps=$(jq ".scopes[0].counters[\"cpu-time\"].median | $steps * 8e6 / . | floor" result.json)
done

# Each prints the verdict on wall time, then whether any counter was said to differ.
by_tare() {
  "$TARE" compare -d $duration --format json "$@" | jq -r '.comparisons |
    "\(first(.[] | select(.counter == "wall-time")).verdict) \(any(.verdict | IN("more", "less")))"'
}

# hyperfine gives no verdict, so this is Welch's t-test at 5% on as many runs of its own.
by_hyperfine() {
  hyperfine -N --style none -w 1 --runs $((duration / 8)) --export-json result.json "$@" 2>/dev/null
  jq -r '.results | (.[1].mean - .[0].mean) / (map(.stddev * .stddev / (.times | length)) | add | sqrt)
    | if . > 1.97 then "more true" elif . < -1.97 then "less true" else "unresolved false" end' result.json
}

repeat() {
  local times=$1
  shift
  for ((i = 0; i < times; i++)); do
    rm -f tally
    "$@"
  done
}

compare_both() {
  repeat "$comparisons" by_tare "$@" >tare.txt
  repeat "$peer_comparisons" by_hyperfine "$@" >hyperfine.txt
}

# row LABEL PATTERN RELATION PERCENT: how many of the last comparisons match.
row() {
  local own peer outcome=MISSED
  own=$(grep -c "$2" tare.txt || true)
  peer=$(grep -c "$2" hyperfine.txt || true)
  if [[ $3 == "<=" ]]; then
    ((100 * own > $4 * comparisons)) || outcome=met
  else
    ((100 * own < $4 * comparisons)) || outcome=met
  fi
  printf '%-42s %9s %9s %7s  %s\n' "$1" "$own/$comparisons" "$peer/$peer_comparisons" "$3 $4%" $outcome
}

printf '%-42s %9s %9s %7s\n' "An 8 ms command, $((2 * duration)) ms a comparison" tare hyperfine target
compare_both "./spin $steps" "./spin $steps"
row "against itself: a difference claimed" true "<=" 5
compare_both "./spin $steps tally" "./spin $steps tally"
row "the same, each run 0.1% slower" true "<=" 5
compare_both "./spin $steps" "./spin $((steps * 102 / 100))"
row "against 2% more work: more" ^more ">=" 95
row "against 2% more work: less" ^less "<=" 0
make_noise
compare_both "./spin $steps" "./spin $steps"
row "beside noisy neighbours, against itself" true "<=" 5
compare_both "./spin $steps" "./spin $((steps * 102 / 100))"
row "beside them, against 2% more work: more" ^more ">=" 95
quieten

# race LABEL: alternates the commands in the arrays `ours` and `peer`, and takes medians.
race() {
  for ((round = 0; round < rounds; round++)); do
    start=${EPOCHREALTIME//[.,]/}
    "${ours[@]}" >/dev/null 2>&1
    middle=${EPOCHREALTIME//[.,]/}
    "${peer[@]}" >/dev/null 2>&1
    echo "[$((middle - start)), $((${EPOCHREALTIME//[.,]/} - middle))]"
  done | jq -rs "transpose | map(sort | $runs * 1e6 / .[length / 2 | floor]) | @tsv" |
    awk -v label="$1" '{ printf "%-42s %9.0f %9.0f %6.2f >= 1.00  %s\n", label, $1, $2, $1 / $2,
      ($1 >= $2 ? "met" : "MISSED") }'
}

true=$(type -P true)
events=task-clock,page-faults,context-switches,cpu-migrations
printf '\n%-42s %9s %9s %6s %7s\n' "Runs of true a second" tare peer ratio target
ours=("$TARE" compare -w 0 -r "$runs" -e wall-time "$true")
peer=(hyperfine -N --style none --runs "$runs" "$true")
race "times only, against hyperfine -N"
ours=("$TARE" compare -w 0 -r "$runs" -e "$events" "$true")
peer=(perf stat -r "$runs" -e "$events" -- "$true")
race "four counters, against perf stat -r"
