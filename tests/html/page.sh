#!/usr/bin/env bash
# The page, in a real browser.
source "$TARE_SOURCE/tests/check.sh"
source "$TARE_SOURCE/tests/html/browser.sh"

# jq's doubles cannot hold a time of day in nanoseconds.
jq -n -f "$TARE_SOURCE/tests/html/profile.jq" | sed -E 's/"ORIGIN\+([0-9]+)"/1700000000000000\1/' >profile.json
tare report profile.json -o page.html -o same.json >/dev/null

sed -n '/id="profile">/,/^<\/script>/{s/.*id="profile">//; /^<\/script>/d; p}' page.html >embedded.json
cmp <(jq . embedded.json) <(jq . same.json)
! grep -E '(src|href)="|@import|url\(' page.html || fail "the page refers to other files"

result=$(run_page page.html "$TARE_SOURCE/tests/html/page.js")
[[ $result == passed ]] || fail "$result"
