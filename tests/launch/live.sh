#!/usr/bin/env bash
# The regions of a program that is still running.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"
[[ -z ${TARE_SANITIZE:-} ]] || skip "a sanitizer adds faults of its own"
need_counting user

mkfifo requests replies
exec 8<>requests 9<>replies
cat >ask <<'END'
#!/bin/sh
for request; do echo "$request" >&8; read -r _ <&9; done
END
chmod +x ask
start() {
  TARE_EVENTS=page-faults:u "$@" <requests >replies 2>server.txt 8>&- 9>&- &
  server=$!
  read -r _ <&9
}
attached() {
  check_status 0 tare stat -e page-faults:u -p $server -o live.json "$@"
}
# await PATTERN FILE
await() {
  for _ in {1..600}; do
    if grep -Eqs "$1" "$2"; then return; fi
    sleep 0.05
  done
  fail "no /$1/ in $(<"$2")"
}
touch='scope("touch") | [.count, (.counters["page-faults:u"] | .total, .min, .median, .max)]'

# Before its first region, and then with earlier calls to leave out. None has left the log.
start stat_server
attached ./ask 'touch 100'
check_json live.json "$touch == [10, 1000, 100, 100, 100]"
attached ./ask 'touch 20' 'thread 30' 'touch 20'
check_json live.json "$touch == [30, 700, 20, 20, 30]"
check_json live.json '[scope("touch").threads[].count] == [20, 10]'
# A window's slowest calls and items are its own, and a region of all threads stays one.
./ask 'team 3000'
attached ./ask 'team 500' 'touch 1500'
check_json live.json 'scope("team") | .count == 1 and .threads == null and
  (.counters["page-faults:u"] | .covers == "process" and (.total | near(5100; 100)))'
check_json live.json 'scope("request") | .details.items == 20000 and
  (.slowest | length == 10 and all(.tag == 500 or .tag == 1500))'
attached true
check_json live.json '.scopes | length == 1'
[[ $(find /proc/$server/task -mindepth 1 -maxdepth 1 | wc -l) == 1 ]] || fail "the server gained a thread"

# No call is lost, doubled or parted from its counts, however the readings fall.
# shellcheck disable=SC2016
adds_up='def regions($name): [.scopes[] | select(.name == $name)];
  (regions("hot") | .[0].count == 10000000 and ([.[1:][].count] | add) == 10000000) and
  (regions("touch") | .[0].count == 2000 and ([.[1:][].count] | add) == 2000 and
    all(.count as $calls | .counters["page-faults:u"] | .total == 3 * $calls and .max == 3)) and
  (regions("hot") | length > 3 and all(.counters["wall-time"].status == "measured"))'
attached -I 5 ./ask 'race 10000000'
check_json live.json "$adds_up"
check_status 0 tare diff --fail-above page-faults.p99=0% --gate-scope touch live.json live.json
check_status 0 tare report -v live.json
! grep -A2 'per item' out | tail -n+3 | grep request || fail "each interval has a row of items"

attached ./ask 'touch 5' reset 'touch 7'
check_json live.json "($touch) == [10, 70, 7, 7, 7]"
check_text err 'reset its regions'

# Each interval has its own quantiles, and they are printed as it passes.
stream() {
  ./ask 'touch 40'
  await 'calls of request/touch: page-faults:u mean 40(\.0)?, median 40, p99 40, max 40$' "$1"
  # The rest of those calls may be in either of the next two intervals.
  local intervals
  intervals=$(grep -c ' page-faults:u$' "$1")
  for _ in {1..600}; do
    (($(grep -c ' page-faults:u$' "$1") < intervals + 2)) || break
    sleep 0.05
  done
  ./ask 'touch 9'
  await 'calls of request/touch: page-faults:u mean 9(\.00?)?, median 9, p99 9, max 9$' "$1"
}
tare stat -e page-faults:u -p $server -I 20 -o ended.json 2>stream.txt &
watcher=$!
await page-faults stream.txt
stream stream.txt
kill $server
wait $watcher
check_json ended.json "($touch) == [20, 490, 9, 9, 40]"
check_text stream.txt 'ended, and its memory with it'

# Regions that first appear during a reading keep their names and calls.
start stat_server
attached -I 5 ./ask 'grow 3000'
check_json live.json '[.scopes[] | select(.kind == "region" and .count == 1).name] | group_by(.) |
  length == 3000 and all(length == 2 and (.[0] | test("^new [0-9]+$")))'
kill $server
wait $server || true

# Under tare, SIGTERM loses nothing, whether it is sent to the server or to tare.
for victim in server tare; do
  # shellcheck disable=SC2016
  start tare stat -e page-faults:u -I 20 -o launched.json sh -c 'echo $$ >pid; exec stat_server'
  stream server.txt
  check_status 0 tare stat -p "$(<pid)" -o live.json ./ask 'touch 9'
  check_json live.json "$touch == [10, 90, 9, 9, 9]"
  if [[ $victim == tare ]]; then kill $server; else kill "$(<pid)"; fi
  check_status 143 wait $server
  check_json launched.json "$touch == [30, 580, 9, 9, 40]"
done
echo 'race 10000000' | check_status 0 tare stat -e page-faults:u -I 5 -o launched.json stat_server
check_json launched.json "$adds_up"
check_status 0 tare report launched.json

# One who may count a process, but not trace it, gets no regions.
if [[ $EUID == 0 ]] && setpriv --bounding-set -sys_ptrace true 2>/dev/null; then
  start stat_server
  ./ask 'touch 1' hide
  check_status 0 setpriv --bounding-set -sys_ptrace tare stat -p $server -o denied.json ./ask 'touch 1'
  check_json denied.json '(.scopes | length == 1) and finding("permission")'
  kill $server
fi
