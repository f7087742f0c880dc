#!/bin/bash
# The probed build looks faster, and tare explains why.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"
command -v valgrind >/dev/null || skip "valgrind is not installed"
[[ -z ${TARE_SANITIZE:-} ]] || skip "Valgrind cannot run a sanitized libtare"

check_status 0 "$TARE_SOURCE/examples/misleading-placement/run.sh"
cycles() { sed -n "s/^  $1: \([0-9]*\)M cycles/\1/p" out; }
(($(cycles probed) * 10 < $(cycles plain) * 8)) || fail "the probes did not speed it up: $(cat out)"
tr -s ' \n' ' ' <out >joined
check_text joined '(conv and requant|requant and conv) are predicted to evict one another.*vanished'
check_text out '^probed: the hot code fits'
