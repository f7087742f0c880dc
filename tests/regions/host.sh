#!/usr/bin/env bash
# tare harms no host, and says what it could not count.
# shellcheck source=tests/regions/common.sh
. "$TARE_SOURCE/tests/regions/common.sh"
ulimit -c 0
stat=(env -u TARE_OUTPUT tare stat -o profile.json)

env -u TARE_OUTPUT regions_host closes-streams
[[ $(<data) == xx ]] || fail "data holds: $(<data)"

for setting in TARE_READ=auto TARE_READ=syscall TARE_METRICS=ipc TARE_EVENTS=nonesuch; do
  timeout 60 env $setting regions_allocator
  check_json profile.json 'scope("malloc").count == 100000'
done
check_status 0 timeout 60 "${stat[@]}" -M ipc regions_allocator
check_json profile.json 'scope("malloc").count == 100000 and (finding("regions-dropped") | not)'

check_status 159 regions_host filtered 1
TARE_READ=clock regions_host filtered 2000
check_faults filtered '.total | near(2000; 2)'
check_json profile.json 'finding("fault-cost") or finding("permission") | not'

TARE_EVENTS=wall-time regions_host never-ends 1
check_json profile.json 'scope("inner").counters["wall-time"].status == "measured"'

mkfifo pipe
check_status 0 "${stat[@]}" regions_host detaches
: >pipe
check_json profile.json 'any(.findings[]; .message | test("still running"))'

check_status 0 "${stat[@]}" regions_host never-ends 100
check_json profile.json 'all(.scopes[0].counters[]; .breakdown == null)'

check_status 0 "${stat[@]}" sh -c 'regions_cases threads 200; regions_cases threads 200'
check_json profile.json 'scope("work").threads | length == 129 and ([.[].count] | add) == 1200'

# Under a limit, tare counts what it can or names the limit. 127 is the loader's own failure.
for limit in n:4 n:5 n:7 n:9 v:{16,20,24,32,48,96}000; do
  rm -f profile.json
  status=0
  (exec 3>&- 2>err; ulimit "-${limit%:*}" "${limit#*:}"; exec "${stat[@]}" regions_cases pages 3) || status=$?
  if ((status == 0)); then
    check_json profile.json 'any(.scopes[]; .name == "pages" and .count == 5) or any(.findings[]; .message | test("ulimit"))'
  elif ((status != 127)) || [[ $limit == [nv]:9* ]]; then
    check_text err "ulimit -${limit%:*}"
  fi
done

if machine_counts user; then
  regions_cases pages 4000
  check_json profile.json 'finding("fault-cost")'
fi

# Copies on one CPU, stopped at seeded times.
cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
pids=()
for seed in 1 2 3; do
  TARE_SAMPLE=$((seed == 3 ? 10 : 1)) TARE_OUTPUT=copy$seed.json taskset -c "$cpu" regions_host preempted $seed &
  pids+=($!)
done
RANDOM=1
for _ in {1..20}; do
  pid=${pids[RANDOM % 3]}
  kill -STOP "$pid" 2>/dev/null || true
  sleep "0.00$((1 + RANDOM % 9))"
  kill -CONT "$pid" 2>/dev/null || true
done
wait
for seed in 1 2 3; do
  check_json copy$seed.json 'scope("odd").count + scope("even").count == 150000
    and (scope("all").counters | .["wall-time"].total as $wall | .["task-clock"].total | . > -5e6 and . < $wall + 5e6)'
done
