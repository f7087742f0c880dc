#!/usr/bin/env bash
# The multiplexing example misleads as it claims, and tare does not.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"

TARE_GUEST_TIMEOUT=120 "$TARE_SOURCE/examples/misleading-multiplexing/run.sh" >out
wrong=$(sed '1,2d; /With tare/,$d' out | tr -s ' ' '\n' | awk 'NF && ($1 + 0 < 0.8 || $1 + 0 > 1.2)' | wc -l)
((wrong >= 30)) || fail "many of the 120 scaled counts should be missing or far off: $(<out)"
right=$(sed '1,/With tare/d' out | grep -Eo '~60\.0M' | wc -l || true)
((right == 12)) || fail "every total should be 60 million: $(<out)"
