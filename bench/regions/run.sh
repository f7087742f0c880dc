#!/usr/bin/env bash
# What a begin and an end cost, and what tare costs away from them, beside PAPI.
set -euo pipefail
PATH=$TARE_BUILD/programs:$PATH
command -v bench_papi >/dev/null || { echo "regions: skipped, because PAPI is missing"; exit 0; }
calls=200000 rounds=9 many=100000000
[[ -z ${BENCH_QUICK:-} ]] || calls=4000 rounds=1 many=200000
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
software=task-clock,page-faults,context-switches
export TARE_OUTPUT=/dev/null PAPI_EVENTS=perf::TASK-CLOCK,perf::PAGE-FAULTS,perf::CONTEXT-SWITCHES
bench_papi start 1 >/dev/null ||
  { echo "regions: skipped. PAPI needs a libpfm4 that knows this CPU: put a newer one on LD_LIBRARY_PATH"; exit 0; }

median() {
  sort -g | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'
}

heading() {
  printf '\n%-50s %9s %9s %6s %8s\n' "$1" tare peer ratio target
}

# row LABEL OURS PEER [TARGET]: the target bounds the ratio or, without a peer, our figure.
row() {
  awk -v label="$1" -v ours="$2" -v peer="$3" -v target="${4:-}" 'BEGIN {
    figure = peer ? ours / peer : ours
    printf "%-50s %9.1f %9s %6s %8s  %s\n", label, ours, peer ? sprintf("%.1f", peer) : "",
      peer ? sprintf("%.3f", figure) : "", target ? "<= " target : "",
      !target ? "" : figure <= target ? "met" : "MISSED" }'
}

# race LABEL OUR_COMMAND PEER_COMMAND [TARGET]: runs the two in turn, and takes each one's median.
race() {
  for ((round = 0; round < rounds; round++)); do
    eval "$2" >>ours
    eval "$3" >>peer
  done
  row "$1" "$(median <ours)" "$(median <peer)" "${4:-}"
  rm ours peer
}

ours() {
  TARE_EVENTS=$1 bench_probes "$2" "${3:-$calls}"
}

heading "Host: ns for a begin and an end"
race "3 software events, against two PAPI_read" "ours $software one" "bench_papi reads $((calls / 50))" 0.05
race "  against PAPI's high-level API" "ours $software one" "bench_papi high-level $((calls / 200))"
race "  TARE_SAMPLE=100, against every call" "TARE_SAMPLE=100 ours $software one" "ours $software one"
race "wall time only, against two fenced timer reads" "ours wall-time one" "ours wall-time timer" 1.25
for events in wall-time $software; do
  name=${events/$software/3 events}
  race "$name: two threads, against one" "ours $events two-threads" "ours $events one" 1.2
  race "$name: 1,000 regions, against one" "ours $events many-handles" "ours $events one-handle" 1.2
done

heading "Host: KiB of the program's own memory"
row "after $many calls, against 100000" "$(ours $software memory "$many")" "$(ours $software memory 100000)" 1.05

heading "Host: ns away from probes"
export TARE_EVENTS=$software
race "start-up, against PAPI's" "bench_outside start 1" "bench_papi start 1" 0.2
pin=(taskset -c "$(taskset -cp $$ | sed 's/.*[ ,-]//')")
for case in thread:200 fault:5000 switch:1000; do
  command="${pin[*]} bench_outside ${case%:*} $((${case#*:} * calls / 200000 + 4))"
  race "each ${case%:*}, against none of tare" "$command" "TARE_REGIONS=off $command"
done

heading "Guest: instructions with the kernel's, from the first call"
# shellcheck disable=SC2016
"$TARE_SOURCE/tests/guest/run" "first='$((calls / 10)) first' calls=$calls"'
  export TARE_OUTPUT=/dev/null TARE_EVENTS=instructions:u,cycles:u PAPI_EVENTS=PAPI_TOT_INS,PAPI_TOT_CYC
  for case in one nested noted uneven many-handles one-handle; do echo $case $(bench_probes $case $first); done
  echo default $(TARE_EVENTS= bench_probes one $first)
  echo sampled $(TARE_SAMPLE=100 bench_probes one $first)
  echo off $(TARE_REGIONS=off bench_probes one $first)
  echo syscall $(TARE_READ=syscall bench_probes one 400)
  for case in one many-handles one-handle; do echo steady-$case $(bench_probes $case $calls); done
  echo steady-default $(TARE_EVENTS= bench_probes one $calls)
  echo start $(bench_outside start 1)
  for case in reads high-level start; do echo papi-$case $(bench_papi $case 200); done' >guest || exit 0
guest() {
  awk -v name="$1" '$1 == name { print $2 }' guest
}
row "instructions, cycles and wall time" "$(guest one)" "" 170
row "  against two PAPI_read" "$(guest one)" "$(guest papi-reads)"
row "  against PAPI's high-level API" "$(guest one)" "$(guest papi-high-level)"
row "  nested" "$(guest nested)" ""
row "  with TARE_ITEMS and TARE_TAG" "$(guest noted)" ""
row "  with counts that differ in every call" "$(guest uneven)" ""
row "  spread over 1,000 regions, against one" "$(guest many-handles)" "$(guest one-handle)"
row "  TARE_SAMPLE=100" "$(guest sampled)" ""
row "  by read(), against two PAPI_read" "$(guest syscall)" "$(guest papi-reads)"
row "the default events, which add 3 software ones" "$(guest default)" "" 220
row "TARE_REGIONS=off" "$(guest off)" "" 6
row "start-up, against PAPI's" "$(guest start)" "$(guest papi-start)" 0.2

heading "Guest: the same, once steady"
row "instructions, cycles and wall time" "$(guest steady-one)" ""
row "  1,000 regions, against one" "$(guest steady-many-handles)" "$(guest steady-one-handle)" 1.2
row "the default events" "$(guest steady-default)" ""
