#!/usr/bin/env bash
# Known answers from software events, which every machine has.
# shellcheck source=tests/regions/common.sh
. "$TARE_SOURCE/tests/regions/common.sh"

for run in env "env TARE_READ=syscall" unprivileged; do
  $run regions_cases pages 300
  check_faults pages '.total == 1500 and .min == 300 and .max == 300 and .stddev == 0 and .status == "measured"'
  check_faults outer '.total == 1535 and .self == 35 and .covers == "thread"'
  check_json profile.json 'scope("pages").parent == scope("outer").id and scope("pages").count == 5'
done
rm profile.json

regions_cases ramp 200
check_faults ramp '.total == 20100 and .mean == 100.5 and (.stddev | near(57.879; 0.001)) and .min == 1
  and .median == 100 and (.p99 | near(198; 1.98)) and .max == 200'

regions_cases recurse 5
check_json profile.json '[.scopes[] | [.name, .parent]] == [range(5) | ["recurse", (select(. > 0) // null)]]'
check_faults recurse '.total == 5 and .self == 1'
regions_cases recurse 300
check_json profile.json '(.scopes | length) == 256 and finding("regions-dropped") and (finding("unbalanced-region") | not)'

# A thousand first uses allocate inside "all", which sees none of it.
regions_cases names 1000
check_json profile.json '(.scopes | length) == 1001 and scope("name 0").count == 3 and scope("name 999").count == 2'
check_faults all '.total == 4002 and .self == 0'

regions_cases threads 8
check_json profile.json 'scope("work") | .count == 24 and ([.threads[].tid] | unique | length) == 8 and all(.threads[]; .count == 3)'
check_faults work '.total == 96'

regions_cases unbalanced
check_json profile.json '[.findings[] | select(.id == "unbalanced-region") | .message | match("\"(.*)\"").captures[0].string]
  == ["never begun", "forgotten", "left open"]'
check_json profile.json 'scope("left open") | .count == 0 and all(.counters[]; .status == "unavailable" and .total == null)'
check_faults outer '.total == 3'
check_faults inner '.total == 5'

regions_cxx
check_json profile.json '[.scopes[] | [.name, .count, .parent]]
  == [["throws", 2, null], ["caught 1", 1, null], ["caught 2", 1, null], ["destructor", 1, null]]'

# Wall time lies between the system clock's readings inside and around the region.
read -r inside around < <(regions_cases sleeps 5 | tac)
check_json profile.json "scope(\"sleep\").counters | (.[\"wall-time\"].total | . > $inside * 0.999 and . < $around * 1.001)
  and (.[\"task-clock\"].median | . > 0 and . < 5000000) and .[\"context-switches\"].min >= 1"

if (($(nproc) > 1)); then
  regions_cases migrates 6
  check_json profile.json 'scope("moved").details.migrated_calls == 6 and scope("stayed").details.migrated_calls == 0'
fi

regions_cases empties 1000
check_json profile.json 'finding("probe-dominates")'
