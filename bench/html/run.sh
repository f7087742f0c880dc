#!/usr/bin/env bash
# Does the page stay responsive with 100,000 events? A response within 100 ms feels immediate.
source "$TARE_SOURCE/tests/check.sh"
source "$TARE_SOURCE/tests/html/browser.sh"
need_browser chromium

sizes=(1000 100000)
[[ ${BENCH_QUICK:-0} != 1 ]] || sizes=(1000)
printf '%8s %9s %14s %9s %9s  %s\n' events 'load ms' '/ JSON.parse' 'zoom ms' 'hover ms' 'target (95th percentile)'
for events in "${sizes[@]}"; do
    jq -nc --argjson events "$events" '{tare: 1, scopes: [range(100) as $layer | {
        id: ($layer + 1), parent: null, kind: "region", name: "step \($layer)", count: ($events / 100), counters: {},
        calls: [range($layer; $events; 100) | {start: (. * 100), end: (. * 100 + 300 + . * 7 % 500),
                                               track: "thread \(. % 8)", values: {}}]}]}' >profile.json
    tare report profile.json -o page.html >/dev/null
    run_page page.html "$TARE_SOURCE/bench/html/frames.js" | awk -v events="$events" '{
        printf "%8d %9.0f %14s %9.1f %9.1f  100 ms: %s\n", events, $1, ($2 ? sprintf("%.1fx", $1 / $2) : ""), $3, $4,
            ($3 <= 100 && $4 <= 100 ? "met" : "MISSED") }'
done
