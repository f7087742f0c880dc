#!/bin/bash
# With a PMU's counters too, ten regions fit a screen.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
# shellcheck source=tests/output/limits.sh
source "$TARE_SOURCE/tests/output/limits.sh"

TARE_GUEST_PARANOID=1 "$TARE_SOURCE/tests/guest/run" '
  tare stat -o stat.json output_ten_regions &&
  tare compare -r 6 -w 0 -o compare.json "output_ten_regions 1" "output_ten_regions 2"' >out 2>&1 ||
  { status=$?; cat out; exit $status; }
check_screen stat.json
check_text screen '^  total .* instructions'
check_screen compare.json
check_comment compare.json '^- \*\*more:' '^\| request/query/plan '
