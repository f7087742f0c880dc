#!/usr/bin/env bash
# The demo and the two examples run, and show what they claim.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"
[[ -z ${TARE_SANITIZE:-} ]] || skip "Valgrind cannot run a sanitized program"
need_counting kernel

check_status 0 "$TARE_SOURCE/examples/demo/run.sh"
for region in read sort compress; do check_text out "^ *$region "; done

check_status 0 "$TARE_SOURCE/examples/misleading-scope/run.sh"
read -r first second < <(awk '/says/ { printf "%s ", $4 } END { print "" }' out)
((first > 2 * second)) || fail "the two tools should disagree: $(<out)"
check_text out 'scope-mismatch'

check_status 0 "$TARE_SOURCE/examples/misleading-probes/run.sh"
awk '/average/ { exit !($3 > 1.2 * $NF) }' out || fail "the mean of ratios should mislead: $(<out)"
check_text out 'message +2,020'
check_text out 'probes'
check_text out 'outside'
