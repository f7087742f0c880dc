#!/usr/bin/env bash
# The ways in which one kind of machine or another misleads.
# shellcheck source=tests/fleet/common.sh disable=SC2016
. "$TARE_SOURCE/tests/fleet/common.sh"
on() { check_status 0 fleet "$@"; }

# The kernel loses enabled time at each task's end. Counts on a hybrid CPU are whole all the same.
on alder-lake tare stat -e instructions,cycles -o hybrid.json -- fleet_work children 5 6000000
holds hybrid.json 'command | honest and all_are("measured")'

# Tasks that end before a second group's turn show it nothing, and the first group only their start.
eight=instructions,cycles,branches,branch-misses,cache-references,cache-misses,dTLB-loads,dTLB-load-misses
for work in '40 2000000' '30 6000000' '20 12000000' '6 62000000'; do
  # shellcheck disable=SC2086
  on zen2 tare stat -e $eight -o short.json -- fleet_work children $work
  holds short.json 'command | honest'
done
on zen2 tare stat -D 0-500000 -e $eight -o short.json -- fleet_work children 30 6000000
holds short.json 'finding("partly-counted") and (command | honest)'
on zen2 tare stat -e $eight -o long.json -- fleet_work plain 1 400000000
holds long.json 'command | honest and all_are("estimated")'

# Every core type counts, the fourth too. An event of one type is not scaled for the time on others.
on phone tare stat -e instructions,armv9_cortex_x3/inst_retired/ -o phone.json -- fleet_work plain 1 39400000
holds phone.json 'command | all_are("measured") and .counters["instructions:u"].total == 80800000 and
  (of_cores | map(.total)[1] | near(20000000; 200000))'
on i5-12400 tare stat -e instructions,cpu_atom/cycles/ -o empty.json -- fleet_work plain 1 2000000
holds empty.json 'command | honest and (of_cores | map(.status)) == ["measured", "unavailable"]'
on risc-v tare stat -e instructions:u -o unsplit.json -- fleet_work plain 1 2000000
holds unsplit.json '(finding("no-pmu") | not) and (command.counters["instructions:u"].reason | test("user from kernel"))'
on risc-v tare stat -o single.json -- fleet_work regions 10 1000000
holds single.json 'step.counters.instructions.reason | test("-r 2")'

# An encoding from libpfm4 names no Arm core type. This host's library has only x86 tables to show it.
LIBPFM_FORCE_PMU=skl on phone tare stat -e BR_INST_RETIRED:ALL_BRANCHES -o vendor.json -- fleet_work plain 1 2000000
holds vendor.json 'command | all_are("unavailable") and (of_cores[].reason | test("core types"))'

# What the hypervisor filters has no number, for a command, a region or whole CPUs.
on cloud tare stat -e instructions,cache-misses,r01c2 -o filtered.json -- fleet_work regions 10 1000000
holds filtered.json 'all(command, step; of_cores | map(.total > 0) == [true, false, false] and
  (map(.reason)[1:] | all(test("hypervisor"))))'
on cloud tare stat -a -e instructions,r01c2 -o cpus.json -- fleet_work plain 1 2000000
holds cpus.json '.scopes[0] | of_cores | map(.status) == ["measured", "unavailable"]'
TARE_EVENTS=r01c2 TARE_TRACE=1 TARE_OUTPUT=parts.json on cloud fleet_work threads 3 100000
holds parts.json 'step | [.threads[].totals, .slowest[].values, .calls[].values] | length > 2 and all(.r01c2 == null)'
on cloud tare doctor -o doctor.json
holds doctor.json 'any(.checks[]; .check == "read-path" and (.result | startswith("read()")))'

# Defaults that do not fit say so, and fit once the watchdog gives its counter up.
for machine in skylake zen2; do
  on $machine tare stat -o default.json -- fleet_work plain 1 2000000
  holds default.json 'command.counters["cache-misses"].reason | test("ask for it by name")'
  check_text err 'unavailable: .*branch'
done

# The mapped page: negative starts, fixed counters, and turns that move a group between counters.
for width in + +no-width; do
  TARE_EVENTS=instructions:u,cycles:u,branches:u TARE_OUTPUT=page.json on skylake $width fleet_work regions 20 5000
  holds page.json '$truth.rdpmcs > 120 and (step | of_cores | map(.min)) == [10000, 12500, 5000]'
done
TARE_READ=syscall TARE_EVENTS=instructions:u TARE_OUTPUT=page.json on skylake fleet_work regions 20 5000
holds page.json '$truth.rdpmcs == 0 and step.counters["instructions:u"].min == 10000'
TARE_EVENTS=$eight TARE_OUTPUT=long.json on graviton fleet_work regions 1 150000000
holds long.json 'step | honest(150000000; 0)'

# Scales are applied, and every socket and memory controller is added.
for machine in skylake sapphire-rapids alder-lake zen5; do
  on $machine tare stat -M power,memory -o socket.json -- fleet_work plain 1 10000000
  holds socket.json 'command | .counters as $counters | ($truth.rates | keys | map(select(test("^(package|memory)-")))) |
    length >= 3 and all(. as $key | $counters[$key] | .covers == "socket" and
      (.total / ($truth.user + $truth.kernel) * 100 / $truth.rates[$key] | near(1; 0.005)))'
  holds socket.json 'command | .counters["wall-time"].total as $ns |
    (.metrics["package-power"].value * $ns / .counters["package-energy"].total | near(1; 1e-9)) and
    (.metrics["read-bandwidth"].value * $ns / .counters["memory-reads"].total | near(1; 1e-9))'
  check_text err 'package-energy \(socket\) +[0-9]{3} mJ +[0-9.]+ W'
done
on skylake tare stat -a -e power/energy-pkg/ -o joules.json -- fleet_work plain 1 10000000
holds joules.json '.scopes[0].counters["power/energy-pkg/"] | .unit == "nJ" and (.total | near(112e6; 1e6))'

# perf's rows for two sockets of two cores of two threads. Only CPU 0 has work.
topology=()
for cpu in {0..7}; do
  topology+=("+file /sys/devices/system/cpu/cpu$cpu/topology/"{"physical_package_id $((cpu / 4))","core_id $((cpu % 2))"})
done
rows() {
  on sapphire-rapids "${topology[@]}" tare stat -a -x, "$1" -e "$2" -- fleet_work plain 1 9000000
  [[ $(cut -d, -f"$3" err | xargs) == "$4" ]] || fail "$1: $(<err)"
}
rows -A power/energy-pkg/ 1-3 'CPU0,0.10,Joules CPU4,0.10,Joules'
rows --per-socket power/energy-pkg/ 1,3,4 'S0,0.10,Joules S1,0.10,Joules'
rows --per-core branch-misses:u 1,2 'S0-D0-C0,2 S0-D0-C1,2 S1-D0-C0,2 S1-D0-C1,2'
[[ $(cut -d, -f3 err | xargs) =~ ^30[0-9]{4}\ 0\ 0\ 0$ ]] || fail "--per-core: $(<err)"

on skylake +unprivileged tare stat -M power -o denied.json -- fleet_work plain 1 2000000
holds denied.json 'command.counters["package-energy"].reason | test("permission")'

# Top-down for regions: measured with reruns, and estimated in a single run.
topdown='[.metrics["retiring", "bad-speculation", "frontend-bound", "backend-bound"].value] as $got |
  all(range(4); . as $i | $got[$i] | near([30, 10, 20, 40][$i]; 0.1))'
for machine in skylake sapphire-rapids alder-lake zen5 graviton; do
  on $machine tare stat -r 2 -M topdown -o topdown.json -- fleet_work regions 20 500000
  holds topdown.json "all(command, step; all_are(\"measured\") and ($topdown))"
done
on zen5 tare stat -M topdown -o topdown.json -- fleet_work regions 1000 200000
holds topdown.json "all(command, step; $topdown)"
TARE_METRICS=topdown TARE_OUTPUT=topdown.json on sapphire-rapids fleet_work regions 2 5000000
holds topdown.json "step | all_are(\"measured\") and ($topdown)"
on skylake tare stat -r 2 --topdown -o alone.json -- fleet_work plain 1 2000000
on skylake '+event 0x023c 4 any' tare stat -r 2 --topdown -o shared.json -- fleet_work plain 1 2000000
holds alone.json 'finding("sibling-active") | not'
holds shared.json 'any(.findings[].message; test("ran for 60% .* 30 points"))'
on zen2 tare stat -M topdown -o topdown.json -- true
holds topdown.json 'command.metrics.retiring.reason | test("no top-down formula")'

# The other pipelines, each as a change to its nearest machine.
pipeline() {
  local machine=$1
  shift
  on "$machine" "${@/#/+}" tare stat -M topdown -o topdown.json -- fleet_work plain 1 2000000
  holds topdown.json "command | $topdown"
}
midr='file /sys/devices/system/cpu/cpu0/regs/identification/midr_el1'
gracemont='cpuid GenuineIntel 0xb06e0 N100'
pipeline sapphire-rapids 'cpuid GenuineIntel 0x606a6 Ice Lake' 'event 0x10ad 7 any' 'event 0x100d 30 any' \
  'event 0x104010d 6 any' 'event 0x02a4 570 any'
pipeline alder-lake 'cpuid GenuineIntel 0xb06d1 Lunar Lake' 'event 0x019c 300 any'
pipeline alder-lake 'cpuid GenuineIntel 0xc06c2 Panther Lake' 'event 0x019c 300 any'
pipeline skylake "$gracemont" 'event 0xc2 375 any' 'event 0x71 250 any' \
  'event 0x74 500 any' 'event 0x3c 250 0-5'
pipeline sapphire-rapids 'cpuid GenuineIntel 0xa06f3 Sierra Forest' 'event 0x72 450 any' 'event 0x73 150 any' \
  'event 0x71 300 any' 'event 0x74 600 any'
pipeline zen5 'cpuid AuthenticAMD 0xa10f11 Zen 4' 'event 0xc1 450 any' 'event 0x7aa 600 any' \
  'event 0x1000001a0 300 any' 'event 0x100001ea0 600 any'
pipeline graviton "$midr 0x410fd4f0" 'event 0x3e 424 any' 'event 0x3d 872 any'                      # V2
pipeline graviton "$midr 0x410fd490" 'event 0x3e 515 any' 'event 0x3d 545 any' 'event 0x3f 1060 any' # N2 r0p0
pipeline graviton "$midr 0x410fd840" 'event 0x3e 620 any' 'event 0x3d 1000 any' 'event 0x3f 1620 any' \
  'event 0x8162 12 any' # V3

# The big cores' event numbers mean other things on Gracemont, and may on a Zen that is yet to come.
for cpu in "$gracemont" 'cpuid AuthenticAMD 0xc00f00 Unknown'; do
  on skylake "+$cpu" tare stat -M stall-rate,l2-hit-ratio,l2-mpi -o other.json -- true
  holds other.json '[command.metrics["stall-rate", "l2-hit-ratio", "l2-mpi"].status] | unique == ["unavailable"]'
done

# Zen 3 has one source of fills fewer, and Zen 6 another event for L1 instruction misses.
on zen5 '+cpuid AuthenticAMD 0xa00f11 Zen 3' '+event 0x5c43 2 any' tare stat -M l3-mpi -o zen3.json -- true
holds zen3.json 'command.metrics["l3-mpi"].value | near(0.01; 1e-9)'
on zen5 '+cpuid AuthenticAMD 0xb50f00 Zen 6' '+event 0x20000df9c 4 any' tare stat -M l1i-mpki -o zen6.json -- true
holds zen6.json 'command.metrics["l1i-mpki"].value | near(20; 1e-9)'

# A CPU that libpfm4 does not know has its metrics all the same, and the doctor says what to get.
later='+cpuid AuthenticAMD 0xbf0ff0 A later Zen'
on zen5 "$later" tare doctor -o doctor.json
holds doctor.json 'any(.checks[]; .check == "vendor-names" and (.advice | test("conda-forge")))'
on zen5 "$later" tare stat -e RETIRED_OPS -o later.json -- true
holds later.json 'command.counters.RETIRED_OPS.reason | test("no table for this CPU")'
on zen5 "$later" tare list vendor
check_text out 'no table for this CPU'
on zen5 "$later" tare stat -M l2-hit-ratio -o later.json -- fleet_work plain 1 2000000
holds later.json 'command.metrics["l2-hit-ratio"].value | near(0.6; 1e-9)'

# The self-test fails on a PMU that counts one instruction in a hundred too many.
check_status 1 fleet graviton '+event 0x08 202 any' tare doctor --self-test -o wrong.json
holds wrong.json '[.checks[] | select(.status == "failed") | .check][:3] == ["read", "new-thread", "command"]'
