#!/usr/bin/env bash
# Two small edits change a model's cycles, and the cache gets the blame for both. It is at fault once.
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
build plain -DTARE_DISABLE
build probed
# Recreate the bad luck with any compiler: other code grows, and requant starts 4 KiB after conv.
build grown -DTARE_DISABLE -DGAP=$((4096 - $(address requant) + $(address conv)))

echo "On a core that takes one cycle for an instruction and 10 more for a cache miss,"
echo "with the probes switched off:"
for program in plain probed grown; do
  TARE_REGIONS=off "$tare" stat --simulate --icache 4096,1,32 -e instructions,L1-icache-load-misses \
    --functions -o $program.json -- ./$program 2>/dev/null
  jq -r --arg name $program '.scopes[0].counters
    | [.["instructions:u", "L1-icache-load-misses:u"].total / 1000 | round] as [$instructions, $misses]
    | "  \($name): \($instructions + 10 * $misses)k cycles, \($instructions)k instructions, \($misses)k misses"' \
    $program.json
done

echo
echo "The probes made the compiler emit another loop. The cache plays no part:"
"$tare" layout --icache 4096,1,32 --hot probed.json plain probed

echo
echo "The code that grew changed no instruction that runs. It only moved one function onto another:"
"$tare" layout --icache 4096,1,32 --hot plain.json plain grown
