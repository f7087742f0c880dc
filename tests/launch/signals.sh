#!/usr/bin/env bash
# An interrupt reports what was gathered and leaves no child behind.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"

await() {
  for _ in {1..1000}; do
    if "$@"; then return; fi
    sleep 0.02
  done
  fail "never happened: $*"
}

has_lines() {
  [[ -e $1 && $(wc -l <"$1") -ge $2 ]]
}

is_gone() {
  ! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

# interrupt SIGNAL LINES STATUS ARGUMENTS...: signals tare once the file `pids` has so many lines.
interrupt() {
  rm -f pids
  env --default-signal=INT tare stat -o run.json "${@:4}" 2>err &
  local tare=$! status=0
  await has_lines pids "$2"
  kill "-$1" $tare
  wait $tare || status=$?
  [[ $status == "$3" ]] || fail "status $status after SIG$1, not $3: $(<err)"
  while read -r pid; do await is_gone "$pid"; done <pids
}

cat >family <<'END'
sleep 60 & echo $! >>pids
setsid sh -c 'sleep 60 & echo $! >>pids'
echo $$ >>pids
exec sleep 60
END
interrupt INT 3 130 sh family
check_json run.json 'finding("interrupted") and .scopes[0].counters["wall-time"].status == "measured"'
interrupt TERM 3 143 sh family

# A command may finish its own way. One that will not is killed.
interrupt INT 1 4 sh -c "trap 'exit 4' INT; echo \$\$ >>pids; sleep 60 & wait"
interrupt INT 1 137 sh -c "trap '' INT; echo \$\$ >>pids; exec sleep 60"

# The run that was cut short is left out.
interrupt INT 3 130 -r 10 sh -c "echo \$\$ >>pids; [ \$(wc -l <pids) -lt 3 ] || exec sleep 60"
check_json run.json '.scopes[0].count == 2'
check_text err 'covers 2 of 10 runs'

interrupt KILL 1 137 sh -c "echo \$\$ >>pids; exec sleep 60"

# Typed at a terminal, Ctrl-C reaches the command once, not again through tare.
# A reader that leaves ends the command as SIGTERM does, and costs no file.
status=0
tare stat -I 10 -e page-faults:u -o piped.json bash -c 'exec 2>/dev/null; trap "touch graceful; exit" TERM; touch trapped; for _ in {1..3000}; do sleep 0.01; done' 2>&1 >/dev/null |
  await test -e trapped || status=$?
[[ $status == 141 && -e graceful ]] || fail "status $status after the reader left"
check_json piped.json 'finding("interrupted")'

command -v script >/dev/null || skip "there is no script(1); the other checks passed"
rm pids
cat >typed <<'END'
trap 'echo got >>heard' INT
echo $$ >>pids
sleep 60 & wait
sleep 0.3 & wait $!
END
{
  await has_lines pids 1
  printf '\003'
  await test -e typed.json
} | env --default-signal=INT script -qec 'exec tare stat -o typed.json sh typed' /dev/null >/dev/null
[[ $(<heard) == got ]] || fail "the command heard Ctrl-C $(wc -l <heard) times"
check_json typed.json 'finding("interrupted")'
