#!/usr/bin/env bash
# tare compare with parameters, and the options that hyperfine's users bring.
# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
pairs='def pairs: . as $profile | [.comparisons[] | select(.counter == "wall-time") |
  "\($profile.scopes[.scope - 1].name) < \($profile.scopes[.baseline - 1].name)"];'

check_status 0 tare compare -r 2 -u us -L n 1,2 -o like.json 'true a{n}' 'true b{n}'
check_json like.json "$pairs"'pairs == ["true b1 < true a1", "true b2 < true a2"]'
check_json like.json 'scope("true b2").details |
  .family == "true b{n}" and .parameter == "n" and .parameter_value == 2 and .parameters == {n: "2"}'
check_text out '^  4: true b2 +[0-9]+ µs .* 3 '
check_text out '^  true b\{n\} +1 … 2 .* n\^'
check_text out 'Covers: whole process'

tare compare -r 1 -P x 0.5 1 -D 0.25 --format json 'true {x}' >scan.json
check_json scan.json "$pairs"'pairs == ["true 0.75 < true 0.5", "true 1.00 < true 0.5"]'
tare compare -r 1 -P x -0.9 0.001 -D 0.3 --format json 'true {x}' >zero.json
check_json zero.json '[.scopes[].details.parameters.x] == ["-0.9", "-0.6", "-0.3", "0.0"]'
tare compare -r 1 -P x -1 0 -n 'x={x}' --reference 'true ref' --format json 'true {x}' >reference.json
check_json reference.json "$pairs"'pairs == ["x=-1 < true ref", "x=0 < true ref"]'
tare compare -r 1 -L k a,b -P x 1 2 --reference 'true {k}{x}' --format json 'true {k} {x}' >each.json
check_json each.json "$pairs"'pairs[3] == "true b 2 < true b2" and scope("true b 2").details.family == "true b {x}"'

tare compare -d 1 -m 7 --format json true >least.json
check_json least.json '.scopes[0].count >= 7'
tare compare -d 600000 --max-runs 4 -M 'twice=2*page-faults,busy=cpu-time/wall-time' -e page-faults --format json true >most.json
check_json most.json '.scopes[0] | .count == 4 and (.metrics | has("twice")) and
  ((.counters["cpu-time"].total / .counters["wall-time"].total) as $busy | .metrics.busy.value | near($busy; 0.001))'

check_status 0 tare compare -r 2 -S sh -p 'echo prepare' -C 'echo conclude' --show-output 'echo run'
[[ $(head -9 out | xargs) == "$(printf 'prepare run conclude %.0s' 1 2 3 | xargs)" ]] || fail "$(cat out)"
check_status 1 tare compare -r 1 -C false true
check_text err "^tare: --conclude 'false' failed"

cpu=$(sed -n 's/^Cpus_allowed_list:.*[^0-9]//p' /proc/self/status)
check_status 0 tare compare -r 1 --pin "$cpu" --setup true --output ./allowed 'grep Cpus_allowed_list /proc/self/status'
check_text allowed "list:.$cpu\$"
check_text out "pinned to CPU $cpu"

# Beside a neighbour on their CPU, only commands that never sleep have its time left out.
# A sanitized program would sleep while it is searched for leaks.
timeout 60 taskset -c "$cpu" compare_spin 100000000000 &
ASAN_OPTIONS=detect_leaks=0 tare compare -r 12 --pin "$cpu" --format json 'compare_spin 10000000'{,} 'sleep 0.01' >busy.json
kill $!
check_json busy.json '[.comparisons[] | select(.counter == "wall-time").details] |
  map(.on_cpu) == [1, null] and .[0].before < 0.9 * .[1].before'

check_status 1 tare compare -r 9 --fail-above wall-time=10% true 'sleep 0.1'
check_text err "gate failed: wall-time .* at worst in 'sleep 0.1'"
check_status 0 tare compare -r 9 --fail-above wall-time=10% 'sleep 0.1' true
check_status 1 tare compare -r 1 --fail-above wall-time=10% 'sleep 0.1' true
check_text err 'no interval'

refuses() {
  check_status 2 tare compare "${@:2}" true
  check_text err "$1"
}
refuses 'cannot pin' --pin "$cpu,8000"
refuses 'takes CPUs' --pin x
refuses 'plain numbers' -P n 1 x
refuses 'MIN at most MAX' -P n 2 1
refuses 'more than 256' -P n 1 1000
refuses 'not both' -r 2 -m 3
refuses 'above --max-runs' -m 3 --max-runs 2
refuses 'use --max-runs' -M 5
refuses 'takes ns' -u hour
refuses 'needs two commands' --fail-above wall-time=1%
