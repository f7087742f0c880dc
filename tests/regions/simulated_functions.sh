#!/usr/bin/env bash
# The functions' own instructions come off under simulation.
# shellcheck source=tests/regions/common.sh
. "$TARE_SOURCE/tests/regions/common.sh"
command -v valgrind >/dev/null || skip "valgrind is not installed"
unset TARE_OUTPUT

tare stat --simulate -e instructions -o optimized.json regions_functions exported 2>/dev/null
check_functions optimized.json 0
tare stat --simulate -e instructions -o unoptimized.json regions_functions_unoptimized 2>/dev/null
check_functions unoptimized.json 1
tare stat --simulate -e instructions -o notes.json regions_slow counted 2>/dev/null
check_notes notes.json
