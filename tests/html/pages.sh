# shellcheck shell=bash
# Pages of known profiles, each in a frame of its own width, in one start of the browser named $1.
source "$TARE_SOURCE/tests/check.sh"
source "$TARE_SOURCE/tests/html/browser.sh"
need_browser "$1"
here=$TARE_SOURCE/tests/html

# jq's doubles cannot hold a time of day in nanoseconds.
make_profile() {
    jq -n -L "$here" "include \"profiles\"; $1" | sed -E 's/"ORIGIN\+([0-9]+)"/1700000000000000\1/' >"$1.json"
}

# frame PAGE WIDTH SCRIPT...: the scripts of checks/ run inside it.
frames=0
frame() {
    local scripts=("${@:3}")
    frames=$((frames + 1))
    {
        echo "<iframe name=\"$1 at $2\" width=$2 height=700 srcdoc=\""
        with_scripts "$1.html" "$here/expect.js" numbers.js "${scripts[@]/#/$here/checks/}" | sed 's/&/\&amp;/g; s/"/\&quot;/g'
        echo '"></iframe>'
    } >>frames.html
}
echo '<!DOCTYPE html><meta charset="utf-8"><body>' >frames.html
html_numbers >numbers.js

for name in marks changes server scan; do
    make_profile $name
    tare report $name.json -o $name.html -o $name.again.json >$name.txt
done
sed -n '/id="profile">/,/^<\/script>/{s/.*id="profile">//; /^<\/script>/d; p}' marks.html >embedded.json
cmp <(jq . embedded.json) <(jq . marks.again.json)
! grep -E '(src|href)="|@import|url\(' marks.html || fail "the page refers to other files"

make_profile before
make_profile after
check_status 1 tare diff before.json after.json --fail-above instructions=5% -o flames.html

# "full" is on the flat roof, and "slope" on the sloping one, right above "slow".
printf '%s\n' engine,start,end,dram_read,macs,layers m,1000,1100,10,6400,full m,1100,1200,800,1600,slope \
    m,1300,1700,800,1600,slow >device.csv
tare report device.csv --peak-macs 64 --peak-bandwidth 8 -o device.html >/dev/null

make_profile trace
tare report trace.json -o trace.html >/dev/null

printf '%s\n' 'Op,Cycles' stem,4000 head,1000 >predicted.csv
printf '%s\n' 'Op,Cycles' stem,5000 head,900 >measured.csv
tare report predicted.csv --columns name=Op,time=Cycles:cycles,estimated -o predicted.json >/dev/null
tare report measured.csv --columns name=Op,time=Cycles:cycles -o measured.json >/dev/null
tare diff predicted.json measured.json -o predicted.html >/dev/null

frame marks 1000 marks.js tables.js numbers.js
frame changes 1000 changes.js fit.js
frame changes 360 fit.js
frame changes 700 print.js
frame server 1000 timeline.js regions.js
frame server 360 fit.js
frame server 700 print.js
frame flames 768 flames.js fit.js
frame scan 360 growth.js fit.js
frame device 360 device.js fit.js
frame trace 360 trace.js fit.js
frame predicted 768 predicted.js

cat >frames.js <<'END'
addEventListener("load", () => {
    for (const { name, contentWindow } of document.querySelectorAll("iframe"))
        report(`${name}: ${contentWindow.outcome?.() ?? "its checks did not run"}`);
});
END
run_page frames.html frames.js >results
[[ $(grep -c ': passed$' results) == "$frames" ]] || fail "$(cat results)"
