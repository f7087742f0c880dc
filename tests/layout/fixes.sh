#!/bin/bash
# The prediction agrees with the simulator, and each suggested fix removes the misses.
# shellcheck source=tests/layout/common.sh
. "$TARE_SOURCE/tests/layout/common.sh"
command -v valgrind >/dev/null || skip "valgrind is not installed"
build good 32 gcc
build bad 3080 gcc

check_status 0 tare compare --simulate "${cache[@]}" -o compared.json ./good ./bad
# shellcheck disable=SC2016
check_json compared.json '[scope("./good", "./bad").counters] as [$good, $bad]
  | ($bad["instructions:u"].mean | near($good["instructions:u"].mean; 100))
  and $bad["L1-icache-load-misses:u"].mean > 50 * $good["L1-icache-load-misses:u"].mean'

# check_misses PROGRAM MISSES TOLERANCE: of the two hot functions.
check_misses() {
  check_status 0 tare stat --simulate --functions "${cache[@]}" -o "$1.json" -- "./$1"
  check_json "$1.json" "[scope(\"filter\", \"rescale\").counters[\"L1-icache-load-misses:u\"].total]
    | add | near($2; $3)"
}
layout named.json --hot filter,rescale,main bad
check_misses bad "5000 * $(jq '.scopes[0].counters["conflicting-lines"].total' named.json)" 5000
layout profiled.json --hot bad.json bad
check_json profiled.json '[.scopes[1:][].name] == ["filter", "rescale", "main"]'

# Only the first fetch of each of 64 lines may miss.
check_json named.json '.scopes[0].details.padding_before == "rescale"'
build padded 3080 gcc -DPADDING="$(jq '.scopes[0].details.padding_bytes' named.json)"
check_misses padded 64 2
build grouped 3080 gcc -DHOT='__attribute__((section(".text.hot")))'
fixed=(good padded grouped)
if command -v ld.lld >/dev/null; then
  jq -r '.scopes[0].details.order' named.json >order.txt
  build ordered 3080 gcc -ffunction-sections -fuse-ld=lld -Wl,--symbol-ordering-file=order.txt
  check_misses ordered 64 2
  fixed+=(ordered)
fi
check_misses grouped 64 2
for program in "${fixed[@]}"; do
  layout fixed.json --strict --hot filter,rescale "$program"
  check_json fixed.json '.findings == []'
done
