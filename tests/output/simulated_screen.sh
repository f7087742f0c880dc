#!/bin/bash
# With the simulator's fourteen counters too, ten regions fit a screen.
# shellcheck source=tests/simulate/common.sh
source "$TARE_SOURCE/tests/simulate/common.sh"
# shellcheck source=tests/output/limits.sh
source "$TARE_SOURCE/tests/output/limits.sh"
[[ -z ${TARE_SANITIZE:-} ]] || skip "Valgrind cannot run a sanitized libtare"

check_status 0 tare stat --simulate -o stat.json output_ten_regions
check_screen stat.json
check_status 0 tare compare --simulate -o compare.json 'output_ten_regions 1' 'output_ten_regions 2'
check_screen compare.json
check_text <(head -n 2 screen | paste -sd ' ' | tr -s ' ') \
  '^more: simulated instructions:u .* changed most: request/query/plan \+(100|99\.[0-9])%'
check_comment compare.json '^- \*\*more:' '^\| request/query/plan '
