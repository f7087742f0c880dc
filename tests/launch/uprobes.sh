#!/usr/bin/env bash
# --region FUNCTION on real counters.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"
[[ -z ${TARE_SANITIZE:-} ]] || skip "LeakSanitizer cannot work in a traced program"

check_status 125 stat_denied eperm tare stat --region main touch ran
check_text err 'needs uprobes.*--simulate'
[[ ! -e ran ]] || fail "the command ran without its probes"
check_status 125 tare stat --region main -p $$
check_text err 'whole run of a command'

[[ -d /sys/bus/event_source/devices/uprobe ]] || skip "this kernel has no uprobes"
(((0x$(awk '/^CapEff/ { print $2 }' /proc/self/status) >> 21) & 1)) || skip "uprobes need CAP_SYS_ADMIN"
need_counting kernel

probed() {
  check_status "$1" tare stat -e page-faults:u -o run.json "${@:2}"
}
calls='[.scopes[1:][] | [.name, .count]]'

# Threads, a child and an exec.
probed 3 --region touch --region absent --region memcpy sh -c 'stat_functions family 50; exit 3'
check_json run.json 'scope("touch") | .count == 40 and (.threads | length == 4) and
  (.counters["page-faults:u"] | .median == 50 and .min == 50 and .max <= 53)'
check_text err 'absent: no program or library'
check_text err 'memcpy.*chosen at load time'

probed 0 --region tail_call --region stepped --region recursive stat_functions shapes 3
check_json run.json "$calls"' == [["stepped", 10], ["tail_call", 10], ["stepped", 10],
  ["recursive", 10], ["recursive", 10], ["recursive", 10]] and (finding("unbalanced-region") | not)'
probed 0 --region recursive stat_functions shapes 70
check_json run.json "$calls"' | length == 64 and all(.[1] == 10)'
check_text err ' 60 calls are counted only'
probed 0 --region loop_first stat_functions loops 100
check_json run.json 'scope("loop_first") | .count == 10 and .counters["wall-time"].status == "unavailable"'
probed 0 --region jumps_out stat_functions jumps
check_json run.json "$calls"' == [["jumps_out", 5]] and scope("jumps_out").details.unclosed_calls == 5'

# A library that comes late, and more hits than a ring holds.
probed 0 --region adler32 --region stepped stat_functions plugin 20000
check_json run.json '[scope("adler32").threads[].count] == [20000, 20000]'

check_status 0 tare compare -r 3 --region touch -e page-faults:u -o both.json \
  'stat_functions family 10' 'stat_functions family 20'
check_json both.json '[.scopes[] | select(.name == "touch").counters["page-faults:u"].median] == [10, 20]'

# Signals reach a traced command, and what outlives it goes on.
# shellcheck disable=SC2016
probed 143 --region touch sh -c '(sleep 1; echo alive >later) & kill $$'
for _ in {1..300}; do [[ -s later ]] || sleep 0.1; done
check_text later alive
