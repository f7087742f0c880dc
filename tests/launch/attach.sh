#!/usr/bin/env bash
# Counting processes, threads and CPUs that run already.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"
[[ -z ${TARE_SANITIZE:-} ]] || skip "a sanitizer adds faults of its own"
need_counting user

# The server ends when this script does, and its input with it.
mkfifo requests replies
stat_work serve 1000 <requests >replies &
server=$!
exec 8>requests 9<replies
request='echo >&8; read -r _ <&9'
read -r _ <&9
eval "$request"

faults='.scopes[0].counters["page-faults:u"]'
check_status 0 tare stat -p $server -e page-faults:u -o process.json -- sh -c "$request"
check_json process.json "$faults"' | .covers == "process" and (.total | near(2000; 10))'
check_status 3 tare stat -t $server -e page-faults:u -o thread.json -- sh -c "$request; exit 3"
check_json thread.json "$faults"' | .covers == "thread" and (.total | near(1000; 10))'
check_status 0 tare stat -p $server --per-thread -o default.json -- sh -c "$request"
check_json default.json "($faults"'.total | near(2000; 10)) and (.scopes[0] | .threads[0].tid == '$server' and
  (.counters | .["page-faults:k"].total == null or
   .["page-faults"].total == .["page-faults:u"].total + .["page-faults:k"].total))'

# Without a command, until Ctrl-C.
tare stat -p $server -I 20 -e page-faults:u -o until.json 2>live 8>&- &
counting=$!
until grep -qs page-faults live; do sleep 0.02; done
eval "$request"
kill -INT $counting
wait $counting || fail "Ctrl-C is how such a count ends, and no failure"
check_json until.json "($faults"'.total | near(2000; 10)) and '"$faults"'.total ==
  ([.scopes[] | select(.kind == "interval") | .counters["page-faults:u"].total] | add)'

if machine_counts cpu; then
  cpu=$(sed -n 's/^Cpus_allowed_list:[^0-9]*\([0-9]*\).*/\1/p' /proc/self/status)
  check_status 0 tare stat -C "$cpu" --pin "$cpu" -e page-faults:u -o cpu.json stat_work faults 1000
  check_json cpu.json "$faults"' | .covers == "cpu" and .total >= 3000'
  check_status 0 tare stat -a -e cpu-clock -o all.json sleep 0.3
  check_json all.json '.scopes[0].counters | .["cpu-clock"].total / .["wall-time"].total /
    '"$(getconf _NPROCESSORS_ONLN)"' | near(1; 0.3)'
fi

# Or until the process ends. One that is gone already is skipped, unless all are.
true &
gone=$!
wait $gone
tare stat -p "$gone,$server" -I 20 -e page-faults:u -o ended.json 2>live2 8>&- &
counting=$!
until grep -qs page-faults:u live2; do sleep 0.02; done
eval "$request"
exec 8>&-
wait $counting
check_json ended.json "$faults"'.total | near(2000; 30)'

check_status 125 tare stat -p $gone
check_text err "$gone"
check_status 125 tare stat -p 12x
check_status 125 tare stat -C 9999 true
