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

# A thread that is still at work is no mistake. It also has a small stack, for the deepest set-up.
cut_off='scope("work").count == 1 and [.findings[] | select(.id == "unbalanced-region").severity] == ["note"]'
stack=24
[[ -z $TARE_SANITIZE ]] || stack=1024
TARE_EVENTS=cylces check_status 0 regions_locks exits-around $stack
check_json profile.json "$cut_off"
check_status 0 env -u TARE_OUTPUT tare stat -o stat.json regions_locks exits-around $stack
check_json stat.json "$cut_off"

# A sanitizer's allocator has locks of its own that a fork can catch.
[[ -n $TARE_SANITIZE ]] || check_status 0 regions_locks forks-at-start 30
