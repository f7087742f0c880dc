#!/bin/bash
# A diff says whether instructions or cycles per instruction changed the cycles.
# shellcheck source=tests/bare/common.sh
. "$TARE_SOURCE/tests/bare/common.sh"

# fed FILE CYCLES INSTRUCTIONS [PRIVILEGE OF THE INSTRUCTIONS]
fed() {
  jq -n --argjson cycles "$2" --argjson instructions "$3" --arg privilege "${4:-all}" '
    def counter($event; $total; $privilege): {($event): {$event, $privilege, $total, mean: $total, status: "measured"}};
    {tare: 1, scopes: [{id: 1, kind: "command", name: "run", count: 1, counters:
      (counter("cycles"; $cycles; "all") + counter("instructions"; $instructions; $privilege))}]}' >"$1"
}
# parts BEFORE AFTER EXPECTED
parts() {
  tare diff --format json "$1" "$2" >p.json
  check "(.comparisons[] | select(.counter == \"cycles\").details | [.cause, .from_instructions, .from_cpi]) == $3
    and finding(\"cycles-explained\") == ($3[0] != null)"
}
fed base 2000 1000
fed fewer 1000 500
fed slower 3000 1000
fed both 4500 1500
fed unlike 1000 500 user
fed unlike-base 2000 1000 user
parts base fewer '["instructions", -1000, 0]'
parts base slower '["cpi", 0, 1000]'
parts base both '["both", 1250, 1250]'
parts both base '["both", -1250, -1250]'
parts base base '[null, 0, 0]'
parts unlike-base unlike '[null, null, null]'

cp "$TARE_SOURCE/tests/fuzz/seeds/firmware/playground.log" cycles.log
sed 's/,900/,800/; $s/.*/1287600 cycles total/' cycles.log >faster.log
tare diff --format json cycles.log faster.log >p.json
check 'any(.findings[]; .id == "cycles-unexplained" and (.advice | test("TARE_BARE_COUNTERS=2")))'
tare diff --format json cycles.log cycles.log >p.json
check 'finding("cycles-unexplained") | not'

use_board rv32 || skip "needs gcc-riscv64-unknown-elf and qemu-system-misc"
build_library model
# run NAME SUMS GAP
run() {
  build_firmware model -fno-toplevel-reorder -fno-function-sections -DSUMS="$2" -DGAP="$3" \
    "$TARE_SOURCE/tests/layout/layers.c"
  run_on_model model >"$1.log"
  mv truth.json "$1.json"
  mv model/firmware.elf "$1.elf"
}
run before 30000 64
run after 20000 4032
check_status 0 tare diff -o p.json before.log after.log
check_text out '^ +0 SUM .* instructions$'
check_text out '^ +1 SCALE .* CPI$'
# grew FUNCTIONS COUNT: by the model's own counts.
grew() {
  jq -s "map([.functions[$1].$2] | add) | .[1] - .[0]" before.json after.json
}
check ". as \$p | [.comparisons[] | select(.counter == \"cycles\" and \$p.scopes[.scope - 1].kind == \"layer\")
  | {(\$p.scopes[.scope - 1].name): .details}] | add | .CLEAR.cause == null
  and (.SUM | (.from_instructions | near($(grew '"sum"' cycles); 1500)) and (.from_cpi | near(0; 1500)))
  and (.SCALE | (.from_cpi | near(30 * $(grew '"scale", "helper"' icache_misses); 1500))
    and .from_cpi > 250000 and (.from_instructions | near(0; 100)))"

cat before.log cycles.log >before-both.log
cat after.log faster.log >after-both.log
tare diff --format json before-both.log after-both.log >p.json
check 'finding("cycles-explained") and (finding("cycles-unexplained") | not)'

check_status 1 tare layout --icache 4096,1,32 --strict -o p.json before.elf after.elf
check '(message("code-changed") | test("^The code of sum [^,]* changed")) and
  (message("cache-conflict") | test("(scale and helper|helper and scale) are .* appeared"))'
