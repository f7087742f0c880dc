#!/bin/bash
# What a later release adds to a profile is kept and shown, and no detail steers tare.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"

cat >later.json <<'END'
{"tare": 1, "host": {"cpus": "many", "numa": [0, 1]},
 "details": {"view": "flame", "rounds": "some", "at": 1700000000123456.5, "nothing": null},
 "scopes": [
  {"id": 1, "kind": "command", "name": "app", "count": 1,
   "details": {"retried_calls": 4, "tags": {"a": [true, 0.1]}, "unclassified": 0},
   "counters": {"energy": {"unit": "ergs", "source": "wattmeter", "covers": "rack", "total": 4200},
                "instructions": {"status": "guessed", "total": 1000}, "cycles": {"total": 500}},
   "metrics": {"mood": {"status": "felt", "value": 3}}},
  {"id": 2, "parent": 1, "kind": "shader", "name": "blur", "count": 3, "start": 1, "end": 2,
   "clock": "frames", "counters": {"pixels": {"total": 777}}}]}
END
tare report later.json -o back.json -o back.csv -o back.html >out
kept='[.host, .details, (.scopes[] | .kind, .clock, .details, .metrics.mood.status,
  (.counters.energy | .unit, .source, .covers, .total), (.counters.instructions | .status, .total))]'
[[ $(jq -S "$kept" later.json) == "$(jq -S "$kept" back.json)" ]] || fail "lost: $(<back.json)"
check_json back.json '.scopes[0].metrics.ipc.value == null'
check_text out '^ +energy in ergs +4,200'
check_text out '^ +instructions +\?1,000'
check_text <(tr -s '\n ' ' ' <out) 'energy covers rack, energy from wattmeter, instructions is guessed'
check_text out '^ +shader, 3 times'
check_text out '^ +pixels +259'
check_text back.csv 'shader.*pixels.*777'
check_text back.csv 'rack,wattmeter,measured,ergs'

# Nothing is concluded from what is not understood.
check_status 1 tare diff --fail-above instructions=5% later.json later.json
check_text err 'a status that only a later tare knows'
jq '.scopes[0].counters.energy.unit = "calories"' later.json >other.json
check_status 0 tare diff --fail-above energy=5% later.json later.json
check_status 1 tare diff --fail-above energy=5% later.json other.json
check_text err 'is in ergs before and in calories after'
check_status 2 tare report later.json later.json
jq 'del(.scopes[0].counters.instructions)' later.json >plain.json
tare report plain.json plain.json --format json >out
check_json out '.scopes[0].details.retried_calls == 4 and .scopes[0].counters.energy.total == 8400
  and (.scopes[1] | .kind == "shader" and .count == 6)'

for side in 1 2; do
  jq -n "{tare: 1, scopes: [{name: \"r\", count: 3000, counters: {n: {total: 1, details: {bin_room: 1000000},
    histogram: [range(3000) | [pow(1.003; 2 * . + $side) * 10000 | floor, 1]]}}}]}" >$side.json
done
tare report 1.json 2.json --format json >out
check_json out '.scopes[0].counters.n | (.histogram | length) == 6000 and .details.bin_room == 1000000'
