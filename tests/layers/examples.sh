#!/bin/bash
# The NPU model and the misleading fold give the numbers that they are there to show.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"

npu double.json
npu --serial serial.json
check_json double.json 'scope("dense5").details.bound == "memory" and scope("conv3").details.bound == "compute"'
check_json double.json 'scope("conv3") | .counters.cycles.total == 4 * (768 + 1800 + 128) and .counters.busy.total == 768 + 4 * 1800 + 128'
check_json serial.json 'scope("conv3").counters.busy.total == 4 * (768 + 1800) + 128'
check_json double.json 'scope("unclassified").counters.cycles.total == 300 and (.scopes[0] | .counters.cycles.total == .end + 200)'
check_status 1 tare diff --fail-above cycles=10% double.json serial.json
npu >text
check_text text '^Timeline'

"$TARE_SOURCE/examples/misleading-layers/run.sh" >text
check_text text '^  conv1 +150 +332 +533$'
check_text text '^  total +2396 +8799$'
check_text text '^  total +2,450 '
check_text text '^  total +8,801 '
