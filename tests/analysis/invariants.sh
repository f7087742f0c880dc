#!/usr/bin/env bash
# A number that cannot be right is withheld, with all that rests on it. Its neighbours stay.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
# shellcheck disable=SC2034
inconsistent_on_purpose=1

cat >sound.json <<'END'
{"tare": 1, "host": {"cpus": 2}, "scopes": [
  {"id": 1, "kind": "command", "name": "app", "count": 1, "counters": {"wall-time": {"total": 1e9},
   "task-clock": {"total": 19e8, "breakdown": {"regions": 5e8, "probes": 1e8, "outside": 13e8}}}},
  {"id": 2, "parent": 1, "name": "all", "count": 1, "threads": [{"tid": 1, "totals": {"task-clock": 5e8}}],
   "counters": {"wall-time": {"total": 6e8, "overhead": 25}, "cycles": {"total": 1e9},
                "task-clock": {"total": 5e8, "self": 1e8, "overhead": 25}}},
  {"id": 3, "parent": 2, "name": "step", "count": 1000000,
   "counters": {"task-clock": {"total": 4e8, "overhead": 25, "mean": 400, "min": -20, "max": 900}}}]}
END

# leaves CHANGE WITHHELD MESSAGE: the JSON's change costs just those scopes their task-clock.
leaves() {
  jq 'def clock($id): .scopes[$id - 1].counters["task-clock"]; '"$1" sound.json | tare report - --format json >out
  check_json out '[.scopes[] | select(.counters["task-clock"].status == "unavailable").name] == '"$2"'
    and ([.findings[] | select(.id == "inconsistent").message | test("'"$3"'")] == ['"${3:+true}"'])
    and scope("all").counters["wall-time"].total == 6e8'
}
leaves . '[]' ''
leaves 'clock(2) += {total: -5e7, self: -5e7}' '[]' ''
leaves 'clock(2).total = -349e6' '["all"]' '-349 ms, which is below zero'
check_json out 'scope("all") | .threads[0].totals == {} and .metrics.ghz.value == null'
check_json out 'scope("app").counters["task-clock"].breakdown == null'
leaves 'clock(3).min = -2e8' '["step"]' 'below zero'
check_json out 'scope("all").counters["task-clock"].self == null'
leaves 'clock(2).total = 9e8' '["all"]' 'more than fits in a wall time of 600 ms'
leaves 'clock(1) = {total: 3e9}' '["app"]' 'more than fits'
leaves 'clock(1) = {total: 3e9} | .host.cpus = 4' '[]' ''
leaves 'clock(2).self = -3e8' '["all", "step"]' '300 ms less than that of the regions inside'
leaves 'clock(3).max = 300' '["step"]' 'outside its range'
leaves 'clock(3) += {status: "estimated", low: 5e8, high: 6e8}' '["step"]' 'outside its own interval'
for breakdown in '.outside = 1e8' '. + {regions: 24e8, outside: -6e8}'; do
  leaves "clock(1).breakdown |= ($breakdown)" '[]' 'had a breakdown of 1.90 s'
  check_json out 'scope("app").counters["task-clock"] | .breakdown == null and .total == 19e8'
done

jq '.scopes[1].counters["task-clock"].total = -349e6' sound.json >broken.json
check_status 1 tare diff --fail-above task-clock=5% --gate-scope all sound.json broken.json
check_text err 'unavailable in broken.json'
