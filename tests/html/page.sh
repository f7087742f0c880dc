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

# "full" is on the flat roof, and "slope" on the sloping one, right above "slow".
printf '%s\n' engine,start,end,dram_read,macs,layers m,0,100,10,6400,full m,100,200,800,1600,slope m,200,600,800,1600,slow >roof.csv
tare report roof.csv --peak-macs 64 --peak-bandwidth 8 -o roof.html >/dev/null
cat >roof.js <<'END'
const roof = document.querySelector("#roofline .roof");
const dots = [...document.querySelectorAll("#roofline g")].map((dot) => {
    const { cx, cy } = dot.querySelector("circle");
    return `${dot.querySelector("title").textContent.split(":")[0]}=${roof.isPointInStroke(new DOMPoint(cx.baseVal.value, cy.baseVal.value))}`;
});
document.body.dataset.result = `${dots.sort()} ${document.querySelector("#roofline li small").textContent}`;
END
result=$(run_page roof.html roof.js)
[[ $result == 'full=true,slope=true,slow=false 300 cycles to win, at 25.0% of the memory roof' ]] || fail "$result"
