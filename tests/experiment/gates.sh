#!/usr/bin/env bash
# A gate passes only when it could be judged, and the counter is within its limit.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
# shellcheck source=tests/experiment/profiles.sh
source "$TARE_SOURCE/tests/experiment/profiles.sh"

profile base.json 'command("app"; instructions(1000000) + {faults: count("page-faults"; 0)}),
  region(1; "parse"; 10; 100), region(2; "lex"; 10; 50)'
profile worse.json 'command("app"; instructions(1020000) + {faults: count("page-faults"; 3)}),
  region(1; "parse"; 10; 100), region(2; "lex"; 10; 75)'

# gate STATUS PATTERN ARGUMENTS...
gate() {
  check_status "$1" tare diff "${@:3}"
  tr -s ' \n' ' ' <out | cat - err >said
  check_text said "$2"
}
gate 0 'gate passed: instructions:u \+2.0%' --fail-above instructions=2% base.json worse.json
gate 1 'gate FAILED: instructions:u \+2.0%' --fail-above instructions=1.9% base.json worse.json
gate 1 'tare: gate failed' --fail-above instructions:u=1.9 --format json base.json worse.json
check_json out '.details.gate_1_passed == 0'
gate 0 'gate passed' --fail-above instructions=0% worse.json base.json
gate 1 'gate FAILED' --fail-above instructions=-5% worse.json base.json
gate 1 'gate FAILED: faults went from 0 to 3.*gate passed' --fail-above instructions=5% \
  --fail-above page-faults=1000% base.json worse.json

gate 1 "\+50.0% in 'parse/lex'" --fail-above instructions=5% --gate-scope '*' base.json worse.json
gate 1 "\+50.0%" --fail-above instructions=5% --gate-scope parse/lex base.json worse.json
gate 0 "0% in 'parse'" --fail-above instructions=1% --gate-scope parse base.json worse.json
gate 1 "matches 'prase'" --fail-above instructions=5% --gate-scope prase base.json worse.json

gate 1 'cycles of .app. is missing from base.json' --fail-above cycles=5% base.json worse.json
gate 1 'missing' --fail-above instructions:k=5% base.json worse.json
obstacle() {
  jq "$1" base.json >changed.json
  gate 1 "gate failed: .*$2" --fail-above instructions=50% base.json changed.json
}
counter='.scopes[0].counters["instructions:u"]'
obstacle "del($counter)" 'missing from changed.json'
obstacle "$counter |= (del(.mean, .total) + {status: \"unavailable\", reason: \"no PMU\"})" 'unavailable.*no PMU'
obstacle "$counter.privilege = \"all\"" 'user only before'
obstacle "$counter.source = \"simulator\"" 'simulated after'
obstacle '.scopes[0].details.exit_status = 139' 'failed in changed.json'
obstacle '.scopes = []' 'missing from changed.json'

profile two.json 'region(null; "a"; 1; 100), region(null; "b"; 1; 100)'
profile one.json 'region(null; "a"; 1; 100)'
gate 1 "'b' is missing" --fail-above instructions=5% two.json one.json
gate 1 "\+100% in all, with what is new in 'b'" --fail-above instructions=5% one.json two.json
profile little.json 'region(null; "a"; 1; 100), region(null; "b"; 1; 4)'
gate 0 'gate passed: instructions:u \+4.0%' --fail-above instructions=5% one.json little.json
gate 0 'gate passed' --fail-above instructions=5% --gate-scope a one.json two.json
profile helper.json 'command("app"; instructions(1000000)), region(1; "parse"; 10; 100), region(2; "lex"; 10; 50),
  region(1; "parse more"; 10; 60)'
gate 1 "\+60.0% in all, with what is new in 'parse more'" --fail-above instructions=5% --gate-scope 'parse*' base.json helper.json

# A region costs what a call costs, and how often it is called.
profile often.json 'region(null; "a"; 10; 100)'
gate 1 '10× over 10 calls in place of 1 ' --fail-above instructions=5% one.json often.json
gate 0 'instructions:u.mean 0%' --fail-above instructions.mean=5% one.json often.json
gate 1 'instructions:u.total 10×' --fail-above instructions:u.total=5% one.json often.json

# altered FILE JQ: one.json, with its region changed. `counter` is its counter.
altered() {
  jq 'def counter: .counters["instructions:u"]; .scopes[0] |= ('"$2"')' one.json >"$1"
}
for open in unclosed_calls open_calls; do
  altered open.json ".details.$open = 1"
  gate 1 "'a' has a call that never ended in open.json" --fail-above instructions=5% one.json open.json
done
for lost in regions-dropped:warning interrupted:note shared-output:note; do
  jq --arg lost $lost '.findings = [$lost | split(":") | {id: .[0], severity: .[1]}]' one.json >lost.json
  gate 1 "lost.json is incomplete .${lost%:*}" --fail-above instructions=5% one.json lost.json
done

check_status 0 tare report lost.json lost.json -o merged.json
gate 0 'gate passed' --fail-above instructions.mean=5% one.json merged.json

# Work that moved to other threads has not gone.
altered alone.json 'counter.covers = "thread"'
jq '.findings = [{id: "other-threads", severity: "warning", scope: 1}]' alone.json >helped.json
gate 1 'misses some of the work in helped.json' --fail-above instructions=5% alone.json helped.json
gate 0 'gate passed' --fail-above instructions=5% helped.json helped.json
mkfifo later
check_status 0 tare stat -o waits.json sh -c 'true & wait'
check_status 0 tare stat -o leaves.json sh -c 'cat later &'
: >later
check_json waits.json 'finding("unattributed") | not'
gate 1 'misses some of the work in leaves.json' --fail-above peak-rss=1000% waits.json leaves.json

altered usual.json 'counter += {median: 100, p99: 200}'
altered tail.json 'counter += {median: 100, p99: 230}'
gate 1 'instructions:u.p99 \+15.0%' --fail-above instructions.p99=10% usual.json tail.json
gate 0 'instructions:u.median 0%' --fail-above instructions.median=0% usual.json tail.json
gate 1 'has no p999 in tail.json' --fail-above instructions.p999=10% usual.json tail.json

# An interval counts only if the clock saw every call, and then at its worse end.
altered sampled.json 'counter += {status: "estimated", coverage: 0.1, low: 99, high: 103, p99: 200}'
gate 1 'estimated in sampled.json from a part' --fail-above instructions=50% one.json sampled.json
gate 1 'estimated in sampled.json from a part' --fail-above instructions=50% sampled.json one.json
jq '.scopes[0].counters[].details.clock_checked = 1' sampled.json >turns.json
gate 0 '\+3.0% at worst' --fail-above instructions=3% one.json turns.json
gate 1 '\+4.0% at worst' --fail-above instructions=3% turns.json turns.json
gate 1 'from a part' --fail-above instructions.p99=50% usual.json turns.json

gate 1 "'parse' is missing" --fail-above instructions=5% base.json one.json

for bad in instructions instructions= =2% instructions=two instructions=2%% instructions=nan; do
  gate 2 'fail-above' --fail-above "$bad" base.json worse.json
done
gate 2 'needs a gate' --gate-scope parse base.json worse.json
