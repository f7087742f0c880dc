#!/usr/bin/env bash
# find-cpuid.sh OUTPUT FILE...: lists each cpuid instruction of the files, as "ADDRESS FILE".
# Many CPUs cannot make cpuid fault, and its two bytes also occur inside other instructions.
set -euo pipefail
for file in "${@:2}"; do
  objdump -d --no-show-raw-insn "$file" | FILE=$file awk '$2 == "cpuid" { print $1, ENVIRON["FILE"] }'
done >"$1"
