#!/usr/bin/env bash
# tare compare on real commands: its flags, its regions, and what it does when things go wrong.
# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
change='def change($name; $counter): . as $profile | first(.comparisons[] |
  select(.counter == $counter and $profile.scopes[.scope - 1].name == $name));'

# Faults are exact, so the verdicts hold on a loaded machine.
check_status 0 tare compare -v -r 16 -e page-faults -o regions.json -o regions.md -n few -n many \
  'compare_work 100 2' 'compare_work 300 4 extra'
check_json regions.json '[.scopes[] | select(.parent == null) | [.name, .count]] == [["few", 16], ["many", 16]]'
check_json regions.json 'scope("few").counters | .["cpu-time"].total == .["user-time"].total + .["system-time"].total
  and (.["wall-time"].samples | length) == 16 and .["peak-rss"].max > 400000'
key=$(jq -r '.scopes[0].counters | keys[] | select(startswith("page-faults"))' regions.json | head -1)
check_json regions.json "$change"'change("many"; "'"$key"'").verdict == "more"'
# A sanitizer faults in pages of its own.
if [[ -z ${TARE_SANITIZE:-} ]]; then
  check_json regions.json "$change"'change("touch"; "'"$key"'") | .verdict == "more"
    and (.change_percent | near(200; 1e-6)) and (.details.contribution | near(1000; 1e-6))'
  check_json regions.json "$change"'change("steady"; "'"$key"'").verdict == "same"'
  check_text out '^  touch +100 +300 +\+200% +\+1,?000 +2 → 4 +more$'
  check_text out 'only in 2 +region +extra'
fi
check_text out 'counter +mean ± σ +median +min … max +outliers'
check_text out '^  2 │.*█.*│'
check_text out "^more: $key \+"
[[ $(LC_ALL=C.UTF-8 wc -L <out) -le 80 ]] || fail "wider than 80 columns: $(cat out)"
head -1 regions.md | grep -q '^- \*\*more:\*\*' || fail "Markdown does not start with the answer"
tare report -v regions.json >stored
cmp out stored || fail "a stored comparison reads differently: $(diff out stored)"
check_status 0 tare diff --format json regions.json regions.json
check_json out 'all(.scopes[]; .details.match == null) and all(.comparisons[]; .details.difference == 0)'

# Each round runs every command once, in an order and at an offset that the seed decides.
cat >note <<'SCRIPT'
#!/bin/sh
echo "$1 ${#TARE_PADDING}" >>log
SCRIPT
chmod +x note
order() {
  rm -f log
  tare compare -r 20 -w 2 --seed "$1" './note a' './note b' >/dev/null
  paste -d' ' - - <log
}
order 1 >first
[[ $(wc -l <first) == 22 && $(order 1) == "$(cat first)" && $(order 2) != "$(cat first)" ]] || fail "seeds"
[[ $(awk '$1 == $3 || $2 != $4' first) == "" ]] || fail "a round is unfair: $(cat first)"
[[ $(cut -d' ' -f1 first | sort -u | wc -l) == 2 && $(cut -d' ' -f2 first | sort -u | wc -l) -ge 15 ]] ||
  fail "order or offset does not vary: $(cat first)"

check_status 0 tare compare -r 2 -w 1 --setup 'echo setup >hooks' --cleanup 'echo cleanup >>hooks' \
  --prepare 'echo prepare >>hooks' --shell sh 'echo run >>hooks'
[[ $(xargs <hooks) == "setup prepare run prepare run prepare run cleanup" ]] || fail "$(cat hooks)"
check_status 0 tare compare -r 3 -p 'echo a >turn' -p 'echo b >turn' 'grep a turn' 'grep b turn'

check_status 0 tare compare -r 1 --format json -L x '1,2\,3' -L y a,b 'echo {x} {y}'
check_json out '[.scopes[].name] == ["echo 1 a", "echo 2,3 a", "echo 1 b", "echo 2,3 b"]'
check_json out 'all(.comparisons[]; .baseline == 1 and .verdict == "unresolved" and .low == null)'
check_json out 'all(.scopes[].counters[]; has("stddev") | not)'
check_status 0 tare compare -r 1 --format json -L x 1,2 -n 'size {x}' 'echo {x}'
check_json out '[.scopes[].name] == ["size 1", "size 2"]'
check_status 0 tare compare -r 1 true false -f
check_text out 'Resolving it would take about'

printf 'one\ntwo\n' >input
check_status 0 tare compare -r 3 --input input --output ./copy cat
cmp input copy
check_status 0 tare compare -r 1 --output ./words "printf '[%s]' 'a b' \"c|d\" e\\ f"
[[ $(cat words) == '[a b][c|d][e f]' ]] || fail "quoting: $(cat words)"
check_status 0 tare compare -r 2 --output pipe 'test -p /dev/stdout' 'head -c 1000000 /dev/zero'
check_status 0 tare compare -r 2 -w 0 --output inherit 'printf %s%s\\n vis ible'
[[ $(grep -c visible out) == 2 ]] || fail "inherit: $(cat out)"

check_status 0 tare compare -d 1 --format json true
check_json out '.scopes[0].count >= 3 and .comparisons == []'
check_status 0 tare compare -r 12 --color always 'compare_work 10' 'compare_work 2000'
check_text out $'\e\[31mmore'

check_status 1 tare compare --cleanup 'touch cleaned' true "sh -c 'echo broken pipe >&2; exit 3'"
check_text err 'failed with status 3'
check_text err '^  broken pipe$'
[[ -e cleaned && ! -s out ]] || fail "a failed comparison must clean up and report nothing"
check_status 1 tare compare --prepare 'echo no disk >&2; false' true
check_text err 'no disk'
check_status 0 tare compare -f -r 4 -w 0 -o failed.json --shell sh true 'rm flag || { touch flag; false; }'
check_json failed.json '.scopes[1] | .details.failed_runs == 2 and .details.failed_at == "1,3"'
check_text out '\(2 failed\)'

refuses() {
  check_status "$1" tare compare "${@:3}"
  check_text err "$2"
}
refuses 2 'need a shell' 'ls | wc'
# shellcheck disable=SC2016
refuses 2 'need a shell' 'echo $(touch substituted)'
[[ ! -e substituted ]] || fail "a substitution ran"
refuses 1 'need a shell' 'LANG=C ls'
refuses 1 'command not found' -f no-such-command
refuses 2 'quote' "echo 'open"
refuses 2 'empty' ''
refuses 2 'needs a command'
refuses 2 '-r takes' -r 0 true
refuses 2 'once for each' -p a -p b true true true
refuses 2 'more names' -n a -n b true
refuses 2 'name and its values' -L x
refuses 2 '--input missing' --input missing true
refuses 2 '-o result.json' --output result.json true
refuses 2 'Is a directory' --input . true
refuses 2 'unknown option -l' ls -l
refuses 2 'one pair of quotes' -- ls -l
refuses 2 'use -o FILE' --export-json result.json true
refuses 2 '-r needs a value' true -r
refuses 2 'go together' --layouts 3 true
refuses 2 'in the commands too' --layouts 3 --build 'echo {seed}' true
refuses 2 'missing/x.json' -o missing/x.json true

# The seventh run hangs, and has a child of its own.
cat >stall <<'SCRIPT'
#!/bin/sh
echo >>runs
[ "$(wc -l <runs)" -lt 7 ] && exit
sleep 100 &
echo $! >child.tmp && mv child.tmp child
wait
SCRIPT
chmod +x stall
tare compare -r 100 -w 0 -o stopped.json --cleanup 'touch tidied' ./stall true >out &
comparison=$!
for _ in $(seq 600); do [[ -e child ]] || sleep 0.05; done
kill -INT $comparison
wait $comparison && status=0 || status=$?
[[ $status == 130 && -e tidied ]] || fail "status $status after Ctrl-C, or no cleanup"
check_json stopped.json 'finding("interrupted") and .scopes[0].count == 6 and .comparisons[0].details.pairs == 6'
! grep -qs '^State:.[^Z]' "/proc/$(cat child)/status" || fail "a child was left behind"

if command -v script >/dev/null; then
  TERM=xterm script -qec 'tare compare -r 5 true true' /dev/null >terminal </dev/null
  check_text terminal 'run 1  wall-time [0-9.]+ .*2: '
fi
