#!/usr/bin/env bash
# The multiplexing example misleads as it claims, and tare does not.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"

TARE_GUEST_TIMEOUT=120 "$TARE_SOURCE/examples/misleading-multiplexing/run.sh" >out
wrong=$(sed '/With tare/,$d' out | awk '/^  i[0-9]/ && ($2 + 0 < 5e5 || $2 + 0 > 1.5e6)' | wc -l)
((wrong >= 3)) || fail "scaling should be far off: $(<out)"
right=$(sed '1,/With tare/d' out | grep -Ec '^ +i[0-9]+ .*~ ?60\.0 ?M' || true)
((right == 12)) || fail "every total should be 60 million: $(<out)"
