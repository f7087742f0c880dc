#!/usr/bin/env bash
# CPU time of --simulate beside Valgrind's empty tool, Cachegrind and Callgrind.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"
command -v valgrind >/dev/null || skip "valgrind is not installed"
command -v queries >/dev/null || skip "libsqlite3-dev is not installed"

lines=250000 queries=40000 turns=400000 calls=1000000 header=utility
[[ ${BENCH_QUICK:-0} != 1 ]] || lines=10 queries=10 turns=10 calls=10 header=cstddef

seq $lines | awk '{ print $1 * 7919 % 10007, $1 }' >numbers
cat >words.py <<END
counts = {}
for i in range($turns):
    word = str(i * 7919 % 10007)
    counts[word] = counts.get(word, 0) + 1
END
cat >small.cc <<END
#include <$header>
template <int N> int sum(const int *values) { int s = 0; for (int i = 0; i < N; i++) s += values[i]; return s + sum<N - 1>(values); }
template <> int sum<0>(const int *) { return 0; }
int all(const int *values) { return sum<8>(values); }
END

seconds() {
  check_status 0 /usr/bin/time -o time -f '%U %S' "$@"
  awk '{ print $1 + $2 }' time
}
peer() { seconds valgrind --quiet --vgdb=no --trace-children=yes "$@"; }
ours() { seconds tare stat --simulate "$@"; }

# row LABEL PEER TARGET PEER_SECONDS OUR_SECONDS
row() {
  awk -v label="$1" -v name="$2" -v target="$3" -v peer="$4" -v ours="$5" 'BEGIN {
    ratio = peer / (ours > 0.01 ? ours : 0.01)
    verdict = target == "" ? "" : sprintf("%sx: %s", target, ratio >= target ? "met" : "MISSED")
    printf "  %-16s %6.2f s  %-22s %6.2f s %6.2fx  %s\n", label, ours, name, peer, ratio, verdict }'
}

# workload LABEL 'TARGET TARGET TARGET' COMMAND...
workload() {
  local targets counting
  read -ra targets <<<"$2"
  echo "$1: $(seconds "${@:3}") s natively"
  counting=$(ours -e instructions -- "${@:3}")
  row instructions 'empty tool' '' "$(peer --tool=none "${@:3}")" "$counting"
  row instructions Cachegrind "${targets[0]}" \
    "$(peer --tool=cachegrind --cache-sim=no "${@:3}")" "$counting"
  row 'all events' 'Cachegrind with models' "${targets[1]}" \
    "$(peer --tool=cachegrind --cache-sim=yes --branch-sim=yes --I1=32768,8,64 --D1=32768,8,64 \
      --LL=8388608,16,64 "${@:3}")" "$(ours -- "${@:3}")"
  row --functions Callgrind "${targets[2]:-}" "$(peer --tool=callgrind "${@:3}")" \
    "$(ours -e instructions --functions -- "${@:3}")"
}

chosen() { [[ " ${BENCH_WORKLOADS:-$1} " == *" $1 "* ]]; }
! chosen true || workload true '1 1' true
! chosen gzip || workload gzip '1.7 1.5 2' gzip -c numbers
! chosen sqlite || workload SQLite '1.7 1.5 2' queries $queries
! chosen python || workload Python '1.7 1.5 2' /usr/bin/python3 -S words.py
! chosen c++ || workload 'C++ compile' '1.7 1.5 2' g++ -O1 -S small.cc
chosen regions || exit 0

for events in instructions ''; do
  awk -v label="${events:-all events}" -v calls=$calls \
    -v with="$(ours ${events:+-e $events} -o regions.json -- region_calls $calls)" \
    -v without="$(ours ${events:+-e $events} -- region_calls_plain $calls)" 'BEGIN {
    printf "%d region calls, %s: %.2f s more than without (1 s: %s)\n", calls, label,
      with - without, with - without < 1 ? "met" : "MISSED" }'
  check_json regions.json "scope(\"step\") | .count == $calls
    and (.counters[\"instructions:u\"] | .status == \"measured\" and .min == .max)"
done
