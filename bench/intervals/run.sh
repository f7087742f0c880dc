#!/usr/bin/env bash
# How often a region's 95% interval holds the truth when twelve events take turns on the guest's PMU.
set -euo pipefail
workloads=200
[[ -z ${BENCH_QUICK:-} ]] || workloads=4
events=$(printf 'armv8_pmuv3/inst_retired,name=i%d/u,' {1..12})
result=$("$TARE_SOURCE/tests/guest/run" "TARE_OUTPUT=/dev/null TARE_EVENTS=${events%,} bench_intervals $workloads")
read -r held given width <<<"$result"
outcome=met
((10 * held >= 9 * given)) || outcome=MISSED
echo "$given of $workloads workloads got an interval, and $held of those held the truth, at ±$width% on average. Target 90%: $outcome"
