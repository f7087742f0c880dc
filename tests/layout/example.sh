#!/bin/bash
# One build is slower through its code and one through the cache, and tare tells them apart.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"
command -v valgrind >/dev/null || skip "valgrind is not installed"
[[ -z ${TARE_SANITIZE:-} ]] || skip "Valgrind cannot run a sanitized libtare"

check_status 0 "$TARE_SOURCE/examples/misleading-placement/run.sh"
counts() { sed -n "s/^  $1: [0-9]*k cycles, \([0-9]*\)k instructions, \([0-9]*\)k misses/\1 \2/p" out; }
read -r instructions misses < <(counts plain)
read -r probed_instructions probed_misses < <(counts probed)
read -r grown_instructions grown_misses < <(counts grown)
((probed_instructions > 2 * instructions && probed_misses < misses + 20)) || fail "probed: $(cat out)"
((grown_instructions < instructions + 5 && grown_misses > misses + 300)) || fail "grown: $(cat out)"

sed '/^The code that grew/,$d' out | tr -s ' \n' ' ' >probed
sed -n '/^The code that grew/,$p' out | tr -s ' \n' ' ' >grown
check_text probed 'code-changed.: The code of .*layer \('
check_text grown '(conv and requant|requant and conv) are predicted to evict one another.*appeared'
! grep cache-conflict probed || fail "the cache was blamed for the probes"
! grep code-changed grown || fail "code only moved"
