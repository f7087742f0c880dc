#!/usr/bin/env bash
# Another process holds five of the six general counters, or two.
# shellcheck source=tests/check.sh
. "$TARE_SOURCE/tests/check.sh"

# shellcheck disable=SC2016
"$TARE_SOURCE/tests/guest/run" '
  pair="{armv8_pmuv3/inst_retired,name=a/u,armv8_pmuv3/inst_retired,name=b/u}"
  cat >crowded <<END
tare stat -o repeated.json -r 2 -e "$pair" stat_tiny
tare stat -o single.json -e "$pair" stat_work spin 150
tare stat -o default.json stat_tiny
tare stat -o regions.json stat_work known 10
END
  perf stat -a -e instructions:D,instructions:D,instructions:D,instructions:D,instructions:D sh crowded
  perf stat -a -e instructions:D,instructions:D sh -c "
    tare stat -o roomy.json stat_tiny; tare stat -o shrunk.json stat_work known 10"
' >out 2>err || { status=$?; cat err >&2; exit $status; }

check_json repeated.json '[.scopes[0].counters["a", "b"]] |
  all(.status == "measured" and (.mean | near(2000005; 1)))'
check_json single.json '[.scopes[0].counters["a", "b"]] |
  all(.status == "estimated" and .low <= 150.4e6 and 150e6 <= .high)'
check_json default.json '.scopes[0].counters | (.["instructions:u"].total | near(2000005; 1)) and
  all(.[]; .status != "estimated")'
check_json regions.json 'scope("long").count == 10 and all(.scopes[].counters[]; .status != "estimated") and
  .scopes[0].counters["instructions:u"].status == "measured"'

# Five counters hold the four defaults, but not two more for regions.
check_json roomy.json '[.scopes[0].counters["instructions", "cycles"].status] == ["measured", "measured"]'
check_json shrunk.json '(.scopes[0].counters | .instructions.status == "measured" and .cycles == null and
  .["cycles:k"] == null) and (scope("long").counters["cycles:u"].mean | near(20001; 4))'
