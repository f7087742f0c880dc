#!/usr/bin/env bash
# What does --simulate add to plain Callgrind, without regions and with 100,000 calls of one?
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"
command -v valgrind >/dev/null || skip "valgrind is not installed"
command -v queries >/dev/null || skip "libsqlite3-dev is not installed"

pairs=5 few=3000 many=100000
[[ ${BENCH_QUICK:-0} != 1 ]] || pairs=1 few=10 many=20
callgrind=(valgrind --quiet --tool=callgrind --cache-sim=yes --branch-sim=yes --vgdb=no
  "--I1=32768,8,64" "--D1=32768,8,64" "--LL=8388608,16,64" --trace-children=yes
  --separate-threads=yes --dump-line=no --separate-recs=1)

# time_into FILE COMMAND...: appends its nanoseconds.
time_into() {
  local start
  start=$(date +%s%N)
  check_status 0 "${@:2}"
  echo $(($(date +%s%N) - start)) >>"$1"
}
median() { sort -n "$1" | awk '{ times[NR] = $1 } END { print times[int((NR + 1) / 2)] }'; }

# row LABEL TARGET: from the times in the files peer and ours.
row() {
  awk -v label="$1" -v target="$2" -v peer="$(median peer)" -v ours="$(median ours)" 'BEGIN {
    verdict = target == "" ? "" : sprintf("%sx: %s", target, ours <= target * peer ? "met" : "MISSED")
    printf "%-36s %9.2f s %7.2f s %6.2fx  %s\n", label, peer / 1e9, ours / 1e9, ours / peer, verdict }'
  rm peer ours
}

# without_regions LABEL OPTION COMMAND...
without_regions() {
  for ((i = 0; i < pairs; i++)); do
    time_into peer "${callgrind[@]}" "${@:3}"
    time_into ours tare stat --simulate ${2:+"$2"} -- "${@:3}"
  done
  row "$1" 1.2
}

printf '%-36s %11s %9s %7s  %s\n' '' Callgrind tare ratio target
without_regions true '' true
without_regions 'a shell and three children' '' sh -c 'ls / | sort | wc -l'
without_regions "SQLite, $few queries" '' queries_plain $few
without_regions "SQLite, $few queries, --functions" --functions queries_plain $few

time_into peer "${callgrind[@]}" queries_plain $many
time_into ours tare stat --simulate -o regions.json -- queries $many
row "SQLite, $many region calls" ''

# The region around all the queries is exact, so it checks the estimate from the sampled ones.
jq -r '[.scopes[1, 2].counters["instructions:u"]] as [$all, $query]
  | def percent: (. / $all.total - 1) * 1e4 | round / 100 + 0;
  "Instructions estimated from \(($query.coverage // 1) * .scopes[2].count | round) calls, against"
  + " the exact total: \($query.total | percent)%"
  + if $query.low then " (interval \($query.low | percent)% to \($query.high | percent)%)" else "" end' regions.json
