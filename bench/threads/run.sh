#!/usr/bin/env bash
# An empty TARE_BEGIN_ALL region beside 32 idle threads, against toggling a group on each thread.
set -euo pipefail
PATH=$TARE_BUILD/programs:$PATH

race() {
  echo "TARE_OUTPUT=/dev/null bench_threads all $1 && bench_threads toggle $1"
}

row() {
  paste -s | awk -v label="$1" '{ printf "%-32s %8d against %8d: %.3f, target <= 0.5  %s\n",
    label, $1, $2, $1 / $2, $1 <= $2 / 2 ? "met" : "MISSED" }'
}

sh -c "$(race "software 1000")" | row "Host, ns"
"$TARE_SOURCE/tests/guest/run" "$(race "hardware 20")" | row "Guest, instructions"
