#!/usr/bin/env bash
# The options that tare stat has from perf stat.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"
[[ -z ${TARE_SANITIZE:-} ]] || skip "a sanitizer adds faults of its own"
need_counting user

faults='.scopes[0].counters["page-faults:u"]'
mkfifo ctl ack
exec 7<>ctl 8<>ack
cat >phases <<'END'
ask() { echo "$1" >&7; head -c5 <&8 >>acks; }
stat_work faults 500; ask enable; stat_work regions 1000; ask ping; ask disable; stat_work faults 500
END
for channel in fifo:ctl,ack fd:7,8; do
  rm -f acks
  check_status 0 tare stat -D -1 --control $channel -e page-faults:u -o part.json sh phases
  cmp acks <(printf 'ack\n\0ack\n\0ack\n\0')
  check_json part.json "($faults"'.total | near(6400; 400)) and finding("partly-counted") and
    (.scopes | length == 1) and (.scopes[0].counters | keys == ["page-faults:u", "wall-time"])'
done
check_status 124 tare stat --strict --control fd:7,8 -e page-faults:u sh -c 'echo enable cs >&7; head -c5 <&8'
check_text err "'enable cs' changed nothing"
for delay in -1 60000 60000-70000; do
  check_status 0 tare stat -D $delay -x, -e page-faults:u,user_time true
  check_text err '^<not counted>,,page-faults:u,0,'
  check_text err '^<not counted>,ns,user_time,0,'
done

check_status 0 tare stat --timeout 50 -o timeout.json sleep 60
check_json timeout.json 'finding("interrupted") and (.scopes[0].counters["wall-time"].total | . > 1e7 and . < 2e10)'
for target in 'sleep 60' "-p $$" "-p $$ sleep 60" '-D 20 sleep 60'; do
  # shellcheck disable=SC2086
  check_status 0 tare stat -x, -I 10 --interval-count 3 -e page-faults:u $target
  [[ $(wc -l <err) == 3 ]] || fail "not three intervals for $target: $(<err)"
done
check_status 0 tare stat --timeout 10 -p $$ -e page-faults:u

check_status 0 tare stat -r 2 --pre 'echo -n "<"; stat_work faults 1000' --post 'echo -n ">"' \
  -e page-faults:u -o hooks.json echo -n run
[[ $(<out) == '<run><run>' ]] || fail "hooks ran as $(<out)"
check_json hooks.json "$faults.max < 500"
check_status 125 tare stat --pre 'exit 3' touch ran
[[ ! -e ran ]] || fail "the command ran after --pre failed"

for _ in 1 2; do
  check_status 0 tare stat -x, --append -o rows.csv -e page-faults:u true
  check_status 0 tare stat --append -o report.txt -e page-faults:u true
done
[[ $(grep -c '^# started on' rows.csv) == 2 && $(cat rows.csv report.txt | grep -c page-faults:u) == 4 ]] ||
  fail "--append: $(cat rows.csv report.txt)"

for rows in d:12 dd:18 ddd:20; do
  check_status 0 tare stat -x, "-${rows%:*}" true
  [[ $(wc -l <err) == "${rows#*:}" ]] || fail "-$rows: $(<err)"
done

# Two metrics of one counter.
metrics=(-I 60000 -M 'twice=2*page-faults/page-faults,thrice=3*page-faults/page-faults')
check_status 0 tare stat "${metrics[@]}" -x, true
check_text err '^([^,]*,){6}2\.000,twice$'
check_text err '^([^,]*,){6}3\.000,thrice$'
check_status 0 tare stat "${metrics[@]}" true
check_text err '^ +[0-9.]+ s .*twice'
check_text err '^ +[0-9.]+ s .*thrice'

refused() {
  check_status 125 tare stat "${@:2}" true
  check_text err "$1"
}
for delay in -2 1s 20-10 10-20,15-30 10-20,30 ''; do refused '-D takes' -D "$delay"; done
refused 'not a FIFO' --control fifo:phases
refused 'not a descriptor' --control fd:99
refused 'need -a or -C' -A
refused 'more cgroups than' -a -e cs -G a,b
refused 'needs -I' --interval-count 2
refused 'is neither' --append -o run.json
