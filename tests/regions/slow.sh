#!/usr/bin/env bash
# The slowest calls keep their tags and counts, the report says why, and items give rates.
# shellcheck source=tests/regions/common.sh
. "$TARE_SOURCE/tests/regions/common.sh"
stat=(env -u TARE_OUTPUT tare stat)

regions_slow requests
"${stat[@]}" -o killed.json regions_slow requests 1 2>/dev/null
for file in profile.json killed.json; do
  # shellcheck disable=SC2016
  check_json $file 'scope("request") | .details.items == 4000 and (.slowest
    | length == 10 and ([.[].values["wall-time"]] | . == (sort | reverse))
      and all(.[]; .end - .start >= .values["wall-time"] - 1000 and .items == 2)
      and (map({key: (.tag | tostring), value: .}) | from_entries) as $by
      | $by["700"].number == 701 and $by["700"].values["wall-time"] >= 3e8
        and $by["18446744073709551615"].track == $by["1300"].track and $by["700"].track != $by["1300"].track)'
done
[[ -n $TARE_SANITIZE ]] || check_json profile.json 'scope("request").slowest[] | select(.tag == 1300).values
  | .["page-faults"] // .["page-faults:u"] | near(20000; 4)'

tare report -v profile.json >report.txt
grep -Eq 'request +(701 +)?700 .* (waiting|preempted).* for ' report.txt || fail "no wait in: $(<report.txt)"
grep -Eq '^ +mean per item ' report.txt || fail "no items in: $(<report.txt)"

tare report -o again.json profile.json >/dev/null
[[ $(jq -c '.scopes[].slowest' again.json) == "$(jq -c '.scopes[].slowest' profile.json)" ]] || fail "a copy differs"

"${stat[@]}" -r 2 -o runs.json regions_slow requests 2>/dev/null
check_json runs.json 'scope("request") | .details.items == 8000
  and (.slowest | length == 10 and ([.[] | select(.tag == 700)] | length) == 2)'

TARE_SAMPLE=10 regions_slow counted
check_json profile.json 'scope("batch").details.items == 9000 and scope("row").details.items == 300'
