#!/usr/bin/env bash
# Adding probes makes a model faster, because they move code in the instruction cache.
# The target is a soft core with a 4 KiB direct-mapped cache, simulated here.
set -euo pipefail
tare=${TARE:-tare}
source=$(realpath "$(dirname "$0")/model.c")
if [[ -n ${TARE_BUILD:-} ]]; then
  flags=(-I"$TARE_SOURCE/include" -L"$TARE_BUILD" -ltare "-Wl,-rpath,$TARE_BUILD")
else
  read -ra flags <<<"$(pkg-config --cflags --libs tare)"
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

build() {
  gcc -O1 -fno-toplevel-reorder -o "$1" "${@:2}" "$source" "${flags[@]}"
}
address() {
  echo "0x$(nm plain | awk -v name="$1" '$3 == name { print $1 }')"
}
# Recreate the bad luck with any compiler: without probes, requant starts 4 KiB after conv.
build plain -DTARE_DISABLE
gap=$((4096 - $(address requant) + $(address conv)))
build plain -DTARE_DISABLE -DGAP=$gap
build probed -DGAP=$gap

simulate=(--simulate --icache "4096,1,32" -e "instructions,L1-icache-load-misses")
echo "On a core that takes one cycle for an instruction and 10 more for a cache miss:"
for program in plain probed; do
  "$tare" stat "${simulate[@]}" --functions -o $program.json -- ./$program 2>/dev/null
  jq -r --arg name $program '.scopes[0].counters
    | (.["instructions:u"].total + 10 * .["L1-icache-load-misses:u"].total) / 1e6
    | "  \($name): \(round)M cycles"' $program.json
done

echo
echo "The probes saved no work. They changed only the misses:"
"$tare" compare "${simulate[@]}" ./plain ./probed

echo
echo "tare names the functions that had collided:"
"$tare" layout --icache 4096,1,32 --hot plain.json plain probed
