#!/usr/bin/env bash
# How often tare/bench.h is right, beside Google Benchmark with nine repetitions and its U test.
# Both get the same time. TRIALS sets how many each makes for a row (5), at 14 s a trial.
set -euo pipefail
PATH=$TARE_BUILD/programs:$PATH
for tool in jq micro_peer_10000; do
  command -v $tool >/dev/null || { echo "micro: skipped, because jq or libbenchmark-dev is missing"; exit 0; }
done
trials=${TRIALS:-5} variant_ms=200 build_ms=1000
[[ -z ${BENCH_QUICK:-} ]] || trials=1 variant_ms=20 build_ms=20
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Each prints the verdict on wall time, then whether any counter was said to differ.
verdict() {
  jq -r '.comparisons |
    "\(first(.[] | select(.counter == "wall-time")).verdict) \(any(.verdict | IN("more", "less")))"'
}

# Mann and Whitney's test at 5%, as in its compare.py: for 9 and 9, a U of at most 17.
u_test() {
  jq -rs '[.[].benchmarks[] | select(.run_type == "iteration").real_time] |
    [.[:9][] as $before | .[9:][] | select(. < $before)] | length |
    if . <= 17 then "more true" elif . >= 64 then "less true" else "unresolved false" end'
}

peer() { # PROGRAM MILLISECONDS FILTER
  "$1" --benchmark_repetitions=9 --benchmark_min_time="$(jq -n "$2 / 9000")" --benchmark_filter="$3" \
    --benchmark_format=json 2>/dev/null
}

variants() { # EXTRA_STEPS SAME
  export EXTRA_STEPS=$1
  micro_ours_10000 -d $variant_ms --same "$2" --format json | verdict >>"$scratch/tare"
  peer micro_peer_10000 $variant_ms . | u_test >>"$scratch/peer"
}

builds() { # STEPS SAME
  "$TARE" compare --bench -d $build_ms --same "$2" --format json \
    micro_ours_{10000,"$1"}' --filter */first' | verdict >>"$scratch/tare"
  for steps in 10000 "$1"; do peer "micro_peer_$steps" $build_ms first; done | u_test >>"$scratch/peer"
}

try() {
  rm -f "$scratch"/*
  for ((trial = 0; trial < trials; trial++)); do "$@"; done
}

# row LABEL PATTERN [RELATION PERCENT]: how many of the last trials match.
row() {
  local own outcome=
  own=$(grep -c "$2" "$scratch/tare" || true)
  case ${3:-} in
  "<=") ((100 * own <= $4 * trials)) && outcome=met || outcome=MISSED ;;
  ">=") ((100 * own >= $4 * trials)) && outcome=met || outcome=MISSED ;;
  esac
  printf '%-46s %8s %8s %7s  %s\n' "$1" "$own/$trials" "$(grep -c "$2" "$scratch/peer" || true)/$trials" \
    "${3:+$3 $4%}" "$outcome"
}

printf '%-46s %8s %8s %7s\n' "A function of 10,000 steps" tare Google target
try variants 0 1
row "against itself: a difference claimed" true "<=" 5
try variants 0 0.1
row "the same, with --same 0.1" true "<=" 5
try variants 200 1
row "2% more work, $variant_ms ms a variant: more" ^more ">=" 95
row "the same: less" ^less "<=" 0
try variants 20 0.1
row "0.2% more work, with --same 0.1: more" ^more
try builds 10200 1
row "2% across two builds, in $((2 * build_ms)) ms: more" ^more ">=" 90
try builds 10050 0.25
row "0.5% across two builds, --same 0.25: more" ^more
