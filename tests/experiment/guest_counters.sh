#!/usr/bin/env bash
# tare compare on hardware counters, whose user instructions are exact in the guest.
# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
"$TARE_SOURCE/tests/guest/run" '
  tare compare -r 12 -e instructions:u,cycles -o named.json "compare_spin 100000" "compare_spin 102000" >named.txt &&
  tare compare -v -r 14 -o regions.json "compare_work 100" "compare_work 200" >regions.txt'

check_json named.json '.comparisons[] | select(.counter == "instructions:u") |
  .verdict == "more" and (.details.difference / 2000 | . >= 3 and near(round; 0.05))'
check_text named.txt '^more: instructions:u \+1\.[0-9]%'
check_json regions.json '. as $profile | [.comparisons[] | select(.counter == "instructions:u" and .details.contribution) |
  [$profile.scopes[.scope - 1].name, .verdict]] == [["touch", "more"], ["steady", "same"]]'
check_text regions.txt '^  cycles .* more$'
