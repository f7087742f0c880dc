#!/usr/bin/env bash
# tare compare --bench: the benchmarks of two builds, side by side.
# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
need_counting user
old='bench_known --filter faults' new='env MORE=1 bench_known --filter f[ar]*/*[er2]'

check_status 0 tare compare --bench -d 20 -e page-faults -o both.json "$old" "$new"
check_json both.json '. as $profile | [.comparisons[] | select(.counter | startswith("page-faults")) |
  $profile.scopes[.scope - 1] as $scope | $profile.scopes[.baseline - 1] as $baseline |
  [$baseline.parent, $baseline.name, $scope.parent, $scope.name, (.change_percent | round), .verdict]] == [
  [1, "faults/four", 2, "faults/four", 0, "same"], [1, "faults/five", 2, "faults/five", 100, "more"]]'
check_json both.json 'scope("fresh/pages/2").details.match == "added" and scope("faults/four").details.processes >= 10'
check_text out '^  faults/five +5 +10 +\+100% .* more$'
check_text out '^more: 1 benchmark in '

check_status 1 tare compare --bench -d 10 --fail-above page-faults=50% -e page-faults "$old" "$new"
check_text err "page-faults.* \+100% at worst.* in 'faults/five'"
check_status 0 tare compare --bench -d 10 --fail-above page-faults=150% -e page-faults "$old" "$new"

check_status 1 tare compare --bench -d 10 --fail-above wall-time=1000% --format json 'bench_faulty --filter dies'{,}
check_json out 'any(.findings[].message; startswith("dies/inside failed: it was killed"))'
check_text err 'gate failed'
check_status 1 tare compare --bench "$old" true
check_text err "'true' listed no benchmarks"
check_status 1 tare compare --bench "$old" ./absent
check_text err "cannot run './absent'"
check_status 2 tare compare --bench -r 3 "$old" "$old"
check_text err 'no use with --bench'
