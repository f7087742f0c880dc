#!/usr/bin/env bash
# What must hold on every model machine: the truth, an interval around it, or no number.
# shellcheck source=tests/fleet/common.sh disable=SC2016
. "$TARE_SOURCE/tests/fleet/common.sh"
machine=$1
on() { check_status 0 fleet "$machine" "$@"; }

# The defaults are never estimated, and every machine counts instructions and cycles.
on tare stat -o default.json -- fleet_work plain 1 21000000
holds default.json 'command | honest and (.metrics.ipc.value | near(0.8; 1e-9)) and
  (of_cores | all(.status != "estimated") and
   ([.[] | select(.status == "measured") | .event] | contains(["instructions", "cycles"])))'

# With reruns, every metric that the machine has the events for is exact. No other has a value.
on tare stat -r 2 -M core,branch,cache,tlb,stalls,pcm,topdown -o metrics.json -- fleet_work plain 1 2000000
holds metrics.json 'command | right_metrics(1e-9)'

events=instructions,cycles,branches,branch-misses,cache-references,cache-misses,L1-dcache-loads
events+=,L1-dcache-load-misses,LLC-loads,dTLB-load-misses
on tare stat -e $events -o shared.json -- fleet_work plain 1 200000000
holds shared.json 'command | honest'

# A call that the kernel interrupts keeps the readings of the probe that had to start again.
on tare stat -r 2 -e instructions,cycles -o regions.json -- fleet_work threads 50 100000
holds regions.json 'step | .count == 200 and all_are("measured") and nearly(20000000; 0.01)'

# Without the command, and with more events than counters.
TARE_EVENTS=$events TARE_OUTPUT=turns.json on fleet_work regions 400 100000
holds turns.json 'step | nearly(40000000; 0.01)'

EVENTS=$events on fleet_work measure 1 3000000
holds measure.json 'step | nearly(3000000; 0.001) and (of_cores | all(.status != "estimated"))'

# All threads: those that were there, and those that come and go.
TARE_OUTPUT=pool.json on fleet_work pool 3 1000000
holds pool.json 'step | nearly(6000000; 0.001) and (of_cores | all(.total or (.reason | test("too few") | not)))'
TARE_EVENTS=instructions:u,cycles:u TARE_OUTPUT=passing.json on fleet_work passing 3 2000000
holds passing.json 'step | all_are("unavailable") or nearly(6000000; 0.001)'

on fleet_bench -d 2 -o bench.json
holds bench.json '(scope("spin/once") | nearly(.count * 200000; 0.005)) and
  (scope("spin/twice") | nearly(.count * 400000; 0.005))'

on tare compare -r 6 -w 0 -e instructions,cycles -o compare.json 'fleet_work plain 1 1800000' 'fleet_work plain 1 4800000'
holds compare.json '[.scopes[] | of_cores | map(.mean)] == ([2800000, 5800000] | map([2 * ., 2.5 * .])) or
  [.scopes[] | of_cores | map(.mean)] == ([3000000, 6000000] | map([2 * ., 2.5 * .]))'
check_text out 'instructions.* more'

on tare list -o list.json
holds list.json '[.events[] | select(.family == "hardware" or .family == "cache") |
  select(.status != "unproven") | .name] as $listed |
  ($listed | index("instructions")) and all($listed[]; $truth.rates[.] > 0)'

on tare doctor --strict -o doctor.json
check_json doctor.json '.checks | any(.result == "1000000 instructions read 1000000")'
on tare doctor --self-test --strict -o paths.json
check_json paths.json '[.checks[] | select(.status == "ok") | .check] | contains(["read", "new-thread", "command"])'
