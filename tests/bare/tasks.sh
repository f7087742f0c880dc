#!/usr/bin/env bash
# Regions in tasks that preempt each other, on the core model. See programs/tasks.c.
# shellcheck source=tests/bare/common.sh
source "$TARE_SOURCE/tests/bare/common.sh"
use_board rv32 || skip "needs gcc-riscv64-unknown-elf and qemu-system-misc"
model="--icache 0 --dcache 0 --jump 0"

check_tasks() {
  check 'def under($task; $name): scope($task).id as $id | .scopes[] | select(.parent == $id and .name == $name);'"$1"
}

build_library plain -DTARE_BARE_TASKS=3
measure_on_model plain tasks.c -DSLICE=20000
check_tasks 'under("sensor"; "read") | .count == 6 and (.counters | (.cycles.mean | near(16000; 480)) and
  (.instructions.mean | near(16000; 480)) and (.["elapsed-cycles"].mean | near(226000; 11000)))'
check_tasks '[under("read", "worker", "wait"; "filter")] | .[0].count == 6 and .[1].count > 1000 and
  .[2].count == 20 and (.[1].counters.cycles.mean | near(200; 4))'
check_tasks 'under("waiter"; "wait") | .count == 1 and (.counters.cycles.total | near(1000; 1))'
check 'warnings == []'
check_text serial.log '^    read +3 .* elapsed 6[0-9]{5}$'

# Tasks and probes account for the whole run.
grep '^@tare1 1 ' serial.log >first.log
read_log first.log
check '.scopes[0].counters.cycles | .breakdown.outside < .total / 100 and .breakdown.outside >= 0'
check 'scope("wait") | .count == 0 and .details.open_calls == 1'

# A switch inside a probe never gives a call another task's time.
build_library statistics -DTARE_BARE_TASKS=3 -DTARE_BARE_STATISTICS=1 -DTARE_BARE_COUNTERS=1
measure_on_model statistics tasks.c -DSLICE=1500
check_tasks 'under("worker"; "filter").counters.cycles | .min == 200 and (.median | near(200; 1)) and .max < 450'

# A task that finds no room is reported, and the others are still right.
build_library small -DTARE_BARE_TASKS=2
measure_on_model small tasks.c -DSLICE=20000
check '(cycles("read").mean | near(16000; 480)) and warnings == ["regions-dropped"] and all(.scopes[]; .name != "wait")'

# The glue defines FreeRTOS's hook, and leaves its assembly files alone.
cat >kernel.c <<'END'
#include <tare/freertos.h>
struct { char pcTaskName[16]; } *volatile pxCurrentTCB;
void switch_context(void) { traceTASK_SWITCHED_IN(); }
END
compile -c kernel.c
[[ $("${tools}nm" -uj kernel.o) == tare_bare_switch ]] || fail "the hook calls nothing"
echo '#include <tare/freertos.h>' | compile -x assembler-with-cpp -c - -o port.o
