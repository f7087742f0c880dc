#!/usr/bin/env bash
# Real firmware under QEMU, where the DWT is stuck and SysTick ticks once in 40 instructions.
# shellcheck source=tests/bare/common.sh
source "$TARE_SOURCE/tests/bare/common.sh"
use_board cortex-m0 || skip "needs gcc-arm-none-eabi and qemu-system-arm"

for cpu in cortex-m0 cortex-m4; do
  use_board "$cpu"
  build_library plain
  measure plain loops.c
  check 'scope("loop").counters | keys == ["ticks"] and (.ticks | .source == "clock" and
    .unit == "ticks" and (.mean | near(50; 1)))'
done
check 'message("counter-stuck") | test("DWT.*SysTick")'
read_log serial.log --tick-cycles 40
check 'cycles("loop") | .unit == "cycles" and .details.resolution == 40 and (.mean | near(2000; 40))'

measure plain systick.c
check 'def run($name): scope($name).id as $id |
    {ticks: [.scopes[] | select(.parent == $id) | .counters.ticks.total],
     wrapped: any(.findings[]; .scope == $id and .id == "counter-wrapped")};
  (run("tended") | (.ticks[0] | near(20000; 50)) and (.ticks[1] | near(1500; 2)) and .wrapped == false)
  and run("untended").wrapped and (run("reprogrammed") | .wrapped and .ticks[0] >= 390)'

# At 1,024 cycles an instruction, a tick is 1/25.6 of one, and 2^24 ticks pass in 655,360.
ICOUNT_SHIFT=10 measure plain idle_systick.c
check 'scope("ticked").counters.ticks.total | near(4000000 * 25.6; 30000)'
check 'scope("unread").counters.ticks.total | near(700000 * 25.6; 1000)'
check '[.findings[] | select(.id == "counter-wrapped") | .scope] == [scope("lapped").id]'

measure plain interrupts.c
check 'def calls($name): [.scopes[] | select(.name == $name) | .count] | add;
  calls("main") == 5000 and (all_of("layer") | length == 50) and calls("handler") == calls("handled") and
  calls("shared") == 5000 + calls("handled") and (finding("unbalanced-region") | not)'

build_library dwt -DTARE_DWT=0x40028014
measure dwt dwt.c
check '(cycles("across a wrap").total | near(100000; 2)) and (cycles("across a write").total | near(10000; 4))'
check '[.findings[] | [.id, .scope]] == [["counter-wrapped", scope("zeroed").id]]'
check_text serial.log '^DWT-CYCCNT was set back'
measure dwt dwt.c -DWITH_TFLM
check '(cycles("invoke").total | near(10000; 4)) and .findings == []'

"$TARE_SOURCE/examples/firmware/run.sh" cortex-m | tare report --format json - >p.json
check '.scopes[0].count == 3 and scope("pixel").count == 3 * 373 and (all_of("layer") | length == 5)'
check 'finding("counter-stuck") and warnings == []'
