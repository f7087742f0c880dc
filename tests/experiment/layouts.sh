#!/usr/bin/env bash
# The recipe in examples/layouts really moves code, and tare sees what that does.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
[[ -z ${TARE_SANITIZE:-} ]] || skip "Valgrind is slow enough without a sanitizer"
command -v ld.lld >/dev/null || skip "lld is missing"
command -v valgrind >/dev/null || skip "valgrind is missing"

check_status 0 "$TARE_SOURCE/examples/layouts/run.sh" --layouts 4 --format json
check_json out '.details.layouts == 4 and all(.scopes[]; .count == 4) and all(.comparisons[]; .details.pairs == 4)'
check_json out '.scopes[0].counters | (.["instructions:u"] | .max / .min < 1.001)
  and (.["L1-icache-load-misses:u"] | .max / .min > 1.2)'
check_json out 'any(.findings[]; .id == "layout-sensitive" and (.message | test("L1-icache-load-misses")))'
check_json out '.comparisons[] | select(.counter == "instructions:u") | .high < 0'

check_status 1 tare compare --layouts 2 --build 'echo no {seed} >&2; false' './app-{seed}'
check_text err '^  no 1$'
