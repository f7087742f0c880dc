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
gate 1 'gate passed.*gate FAILED: faults went from 0 to 3' --fail-above instructions=5% \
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
gate 0 'gate passed' --fail-above instructions=5% one.json two.json

gate 1 "'parse' is missing" --fail-above instructions=5% base.json one.json

for bad in instructions instructions= =2% instructions=two instructions=2%% instructions=nan; do
  gate 2 'fail-above' --fail-above "$bad" base.json worse.json
done
gate 2 'needs a gate' --gate-scope parse base.json worse.json
