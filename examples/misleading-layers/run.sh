#!/bin/bash
# An accelerator's per-layer cycles do not add up. This folds six records in the obvious way, and
# then lets tare fold them.
set -euo pipefail
records=$(dirname "$0")/records.csv

echo "The obvious fold: split evenly, round down, and take a start of 0 as unset."
echo
awk -F, '
  NR > 1 {
    count = split($7, layers, "|")
    for (i = 1; i <= count; i++) {
      name = layers[i]
      if (!(name in cycles)) order[++known] = name
      cycles[name] += int(($4 - $3) / count)
      bytes[name] += int($5 / count)
      if (start[name] == 0 || $3 < start[name]) start[name] = $3
    }
  }
  END {
    printf "  %-8s %6s %7s %10s\n", "layer", "start", "cycles", "DRAM read"
    for (i = 1; i <= known; i++) {
      name = order[i]
      printf "  %-8s %6d %7d %10d\n", name, start[name], cycles[name], bytes[name]
      all_cycles += cycles[name]
      all_bytes += bytes[name]
    }
    printf "  %-8s %6s %7d %10d\n", "total", "", all_cycles, all_bytes
  }' "$records"

cat <<'END'

The run ended at cycle 1,500, yet its layers seem to take longer. conv1 seems to
start late, and cycles, bytes and a whole record are gone. tare keeps them all,
and tells the sum over engines from the time that passed:

END
"${TARE:-tare}" report -v "$records"
