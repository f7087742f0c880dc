#!/usr/bin/env bash
# The TARE_ variables, and where the profile goes.
# shellcheck source=tests/regions/common.sh
. "$TARE_SOURCE/tests/regions/common.sh"

check_status 0 env -u TARE_OUTPUT regions_cases pages 3
check_text err 'calling thread only'
check_text err '^ +pages +5 '
[[ ! -s out ]] || fail "the library wrote to stdout"

check_status 0 env TARE_REGIONS=off regions_cases names 3
[[ ! -s err && ! -e profile.json ]] || fail "idle probes left a profile"

TARE_EVENTS=wall-time regions_cases pages 3
check_json profile.json 'scope("pages").counters | keys == ["wall-time"]'

TARE_EVENTS=page-fualts TARE_TRACE=many regions_cases pages 3
check_json profile.json '.findings[] | select(.id == "bad-setting").message | test("TARE_EVENTS.*page-faults.*TARE_TRACE.*many")'
check_faults pages '.total == 15'

TARE_EVENTS=page-faults:u,major-faults:u TARE_METRICS='twice=page-faults:u * 2' TARE_TRACE=4 regions_cases ramp 10
check_json profile.json 'scope("ramp").calls | length == 4 and all(.[]; .end > .start) and .[0].end <= .[1].start'
if [[ -z $TARE_SANITIZE ]]; then
  check_json profile.json 'scope("ramp") | [.calls[].values["page-faults:u"]] == [1, 2, 3, 4]
    and (.metrics.twice | .value == 110 and .mean == 11 and .min == 2 and .max == 20)'
fi
TARE_TRACE=4 TARE_OUTPUT=calls.csv regions_cases ramp 10
[[ $(grep -c ramp calls.csv) == 4 ]] || fail "calls.csv: $(cat calls.csv)"

# One call in ten, of a workload with a period of two. The outer region is still exact.
TARE_SAMPLE=10 regions_cases alternates 20000
check_json profile.json 'scope("step").count == 20000'
check_faults loop '.status == "measured" and .total == 40000'
check_faults step '.status == "estimated" and (.total | near(40000; 2500)) and (.coverage | near(0.1; 0.015))
  and .low == null and .high == null and .min == 1 and .max == 3'
check_json profile.json 'finding("sampled")'

# A forked child reports only its own calls, in a file of its own.
mkdir forked spawned each
TARE_OUTPUT=forked/p.json regions_cases forks
check_json forked/p.json '[.scopes[] | [.name, .count]] == [["before", 10], ["around", 1], ["after", 2]]'
check_json forked/p.[0-9]*.json '[.scopes[] | [.name, .count]] == [["after", 3]] and (finding("unbalanced-region") | not)'
TARE_OUTPUT=spawned/p.json regions_cases spawns 1
check_json spawned/p.json 'scope("spawner").count == 1'
check_json spawned/p.[0-9]*.json 'scope("spawner").count == 1'
TARE_OUTPUT=each/%p.json regions_cases spawns 1
[[ $(echo each/*) =~ ^each/[0-9]+\.json\ each/[0-9]+\.json$ ]] || fail "$(echo each/*)"

env -u TARE_OUTPUT tare stat -o stat.json regions_cases forks 2>err
check_json stat.json '[.scopes[1:][] | [.name, .count]] == [["before", 10], ["around", 1], ["after", 2], ["after", 3]]'

# A file that cannot be written costs neither the counts nor the program's status.
check_status 0 env TARE_OUTPUT=missing/p.json regions_cases pages 3
check_text err '^tare: .*missing/p.json'
check_text err '^ +pages +5 '
