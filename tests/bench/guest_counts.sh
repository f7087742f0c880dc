#!/usr/bin/env bash
# Benchmarks on hardware counters, whose user instructions are exact in the guest.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
"$TARE_SOURCE/tests/guest/run" '
  bench_known -d 5 -e instructions:u --filter "[nr][oe]*" -o nops.json >/dev/null &&
  bench_known -d 5 -e wall-time,instructions:u --filter placed -o placed.json >/dev/null'

check_json nops.json '[.scopes[].counters["instructions:u"].median * 10 | round] == [1000, 1020, 1000, 0]'
check_json nops.json '[.comparisons[] | select(.counter == "instructions:u") | .verdict] == ["more", "same"]
  and finding("empty-body") and (finding("layout-sensitive") | not)'
check_json placed.json 'finding("layout-sensitive")'
