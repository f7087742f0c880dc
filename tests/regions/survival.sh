#!/usr/bin/env bash
# The host goes on whatever it does, and the profile keeps what was finished and says what is not.
# shellcheck source=tests/regions/common.sh
. "$TARE_SOURCE/tests/regions/common.sh"
ulimit -c 0
stat=(env -u TARE_OUTPUT tare stat -o profile.json --)

for end in 0:0 -1:0 6:134 9:137; do
  check_status "${end#*:}" "${stat[@]}" regions_hostile dies "${end%:*}"
  check_json profile.json 'scope("work").count == 300'
  check_faults work '.total == 600'
done

for microseconds in $(seq 1000 370 8000); do
  check_status 142 "${stat[@]}" regions_hostile killed-busy "$microseconds"
  finished=$(od -An -td8 finished)
  check_json profile.json "(scope(\"outer\").count | near($finished; 2)) and (scope(\"inner\").count | near($finished; 2))
    and scope(\"inner\").counters[\"wall-time\"].status == \"measured\" and (finding(\"regions-dropped\") | not)"
done

# The store is found even when a parent closes the descriptor on the way.
# shellcheck disable=SC2016
check_status 0 "${stat[@]}" bash -c 'eval "exec $((10#${TARE_STORE%%:*}))>&-"; regions_cases pages 3'
check_json profile.json 'scope("pages").count == 5'

regions_cases threads 10000
check_json profile.json 'scope("work") | .count == 30000 and (.threads | length) <= 132 and ([.threads[].count] | add) == 30000'
check_faults work '.total == 120000'

check_status 0 "${stat[@]}" regions_hostile forks-from-threads 25
check_json profile.json '[scope("forking", "child", "work").count] == [100, 100, 100] and (finding("unbalanced-region") | not)'

for read in auto syscall; do
  TARE_READ=$read regions_hostile closes-all
  check_faults work '.total == 40 and .status == "measured"'
done

for error in 1 38; do
  regions_hostile denied $error
  check_faults work '.total == 20 and .status == "measured"'
  check_json profile.json '([.findings[] | select(.id == "permission")] | length) == 1
    and (scope("work").counters | .["task-clock"].status == "measured" and .["instructions:u"].status == "unavailable")'
done

regions_hostile signals 2000000
check_json profile.json '[.scopes[].name] | unique == ["handler", "interrupted"]'

[[ -z $TARE_SANITIZE ]] || exit 0

regions_hostile no-descriptors 0
check_faults work '.total == 20'
TARE_EVENTS=page-faults:u regions_hostile no-descriptors 10
check_json profile.json 'finding("regions-dropped") and scope("work").count == 20'
check_faults work '.status == "estimated" and .coverage == 0.5 and .low == null'

unprivileged regions_hostile no-locked-memory 200
check_faults work '.total == 800 and .status == "measured"'
rm profile.json

regions_hostile no-heap 10
check_json profile.json 'scope("work").count == 10 and finding("regions-dropped")'
check_status 0 regions_hostile no-heap 0
check_text err '^tare: .*out of memory'

regions_plugin_host "$TARE_BUILD/programs/regions_plugin_tare.so"
check_json profile.json 'scope("plugin").count == 6'
check_status 0 "${stat[@]}" regions_plugin_host "$TARE_BUILD/programs/regions_plugin_tare_static.so"
check_json profile.json 'scope("plugin").count == 6'
