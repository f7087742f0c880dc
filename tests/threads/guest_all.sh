#!/usr/bin/env bash
# Regions of all threads on a real PMU driver. A unit of work is 1,000,001 instructions and a few.
# shellcheck source=tests/regions/common.sh
. "$TARE_SOURCE/tests/regions/common.sh"

ten=$(printf 'armv8_pmuv3/inst_retired,name=i%d/u,' {1..10})
"$TARE_SOURCE/tests/guest/run" "chmod 777 .; ulimit -n 4096
  TARE_OUTPUT=existing.json threads_cases spinning 32
  TARE_OUTPUT=nobody.json as_nobody threads_cases spinning 32
  TARE_OUTPUT=passing.json threads_cases come-and-go 1
  TARE_OUTPUT=ten.json TARE_EVENTS=${ten%,} threads_cases spinning 32
  tare stat -e instructions:u -o stat.json threads_cases spinning 2>/dev/null"

# Handing out the work and waiting for it add about 2,000 instructions to each of the five calls.
for file in existing nobody stat; do
  check_json $file.json 'scope("all") | (.counters["instructions:u"] | .status == "measured" and (.total | near(55.01e6; 1e4)))
    and ([.threads[].totals["instructions:u"] / 5e6 | round] | sort == [1, 1, 2, 3, 4])'
done
check_json existing.json 'finding("imbalance")'
check_json passing.json 'scope("all").counters["instructions:u"] | .status == "measured" and (.total | near(50e6; 1e5))'
check_json ten.json '[scope("all").counters[] | select(.unit != "ns")] | length == 10
  and all(.status == "unavailable" or (.total | near(55e6; 55e4)))'
