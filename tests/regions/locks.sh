#!/usr/bin/env bash
# Cancellation, forks and signals never leave a lock held, and the host keeps its descriptors.
# shellcheck source=tests/regions/common.sh
. "$TARE_SOURCE/tests/regions/common.sh"

check_status 0 regions_locks cancels 300
check_json profile.json 'scope("cancelled").count == 300'

check_status 0 regions_locks fork-handlers
check_json profile.json 'scope("handler").count == 2 and (finding("unbalanced-region") | not)'

for microseconds in 1000 2000 3000 4000 5000; do
  check_status 0 regions_locks signalled-in-reset $microseconds
done

TARE_EVENTS=task-clock check_status 0 regions_locks keeps-descriptors 100
check_json profile.json 'scope("work") | .count == 100 and .counters["task-clock"].status == "measured"'

# A sanitizer's allocator has locks of its own that a fork can catch.
[[ -n $TARE_SANITIZE ]] || check_status 0 regions_locks forks-at-start 30
