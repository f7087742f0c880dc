#!/usr/bin/env bash
# More events than counters, switched on and off around a short region and scaled by time, give
# numbers far from the truth. tare leaves counters running and gives each call to one group.
# It needs a PMU, so it runs in the project's arm64 guest, where counts are exact.
set -euo pipefail
source=${TARE_SOURCE:-$(dirname "$0")/../..}
events=$(printf 'instructions/name=i%d/u,' {0..11})

exec "$source/tests/guest/run" "
  echo 'A region of one million instructions, and twelve counters of them.'
  echo 'Toggled and scaled, in millions (- never ran), a row for each try:'
  multiplexing toggle
  echo
  echo 'With tare, over 60 calls:'
  TARE_EVENTS=$events multiplexing region 2>&1 | sed '/per call/,/^\$/d'"
