#!/bin/bash
# On the guest's PMU every instruction takes one cycle and one nanosecond.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"

"$TARE_SOURCE/tests/guest/run" '
  tare stat --strict -o ls.json ls / >/dev/null 2>ls.txt
  tare stat -M "core,user=instructions:u/instructions" -r 3 -o asked.json ls / >/dev/null 2>&1
  TARE_EVENTS=instructions:u,cycles:u TARE_TRACE=1000 TARE_OUTPUT=regions.json output_regions'

check_json ls.json '.scopes[0].metrics | (.ipc.value | near(1; 0.001)) and (.["ipc:u"].value | near(1; 0.001))'
check_text ls.txt '^  instructions( +[0-9,]+){3} +1\.00 per cycle$'
check_json asked.json '.scopes[0].metrics.ghz.value | near(1; 0.02)'
check_json asked.json '.scopes[0] |
  .metrics.user.value - .counters["instructions:u"].total / .counters.instructions.total | near(0; 1e-9)'
check_json regions.json 'scope("descend").metrics.ipc | (.value | near(1; 0.01)) and (.median | near(1; 0.01))'
tare report regions.json --format csv >calls.csv
check_text calls.csv '^id,scope,call,thread,start,end,.*,ipc$'
[[ $(wc -l <calls.csv) == 64 ]] || fail "63 calls gave $(wc -l <calls.csv) lines"
