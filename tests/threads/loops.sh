#!/usr/bin/env bash
# Regions around and inside OpenMP loops.
# shellcheck source=tests/regions/common.sh
. "$TARE_SOURCE/tests/regions/common.sh"
export OMP_WAIT_POLICY=passive
cc -O2 -fopenmp -I"$TARE_SOURCE/include" "$TARE_SOURCE/tests/threads/loops.c" -L"$TARE_BUILD" -ltare \
  -Wl,-rpath,"$TARE_BUILD" -o loops
warned='def warned($id): any(.findings[]; .id == $id and .severity == "warning");'

./loops plain 1
check_faults solve '.total | near(1030; 30)'
check_json profile.json "$warned"'warned("other-threads")'

./loops all 1
check_faults solve '.total | near(8050; 50)'
check_json profile.json '([scope("solve").threads[].totals | .["page-faults"] // .["page-faults:u"] // empty] | add | near(8050; 50)) and (finding("other-threads") or finding("imbalance") | not)'
./loops all 8
check_faults solve '.total | near(15050; 50)'
check_json profile.json "$warned"'warned("imbalance")'

./loops inside 1
check_json profile.json "$warned"'(warned("other-threads") or finding("imbalance")) | not'
./loops inside 8
check_faults kernel '.total | near(30010; 10)'
check_json profile.json "$warned"'[.scopes[] | [.name, .parent, .count]] == [["solve", null, 2], ["row", 1, 16], ["kernel", 2, 16]]
  and warned("imbalance") and scope("solve").counters["wall-time"].self == null'
