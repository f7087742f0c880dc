#!/usr/bin/env bash
# A program built with the headers of release 0.1 works with today's library.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
release=$TARE_SOURCE/tests/released/0.1

# symbols FILE NM_OPTION
symbols() {
  nm -D "$2" "$1" | awk '$NF ~ /^tare_/ { sub("@@", "@", $NF); print $NF }' | LC_ALL=C sort
}

# An old binary finds each name in its version node, and that node has gained nothing.
symbols "$TARE_BUILD/libtare.so.0" --defined-only | grep '@TARE_0\.1$' | diff "$release/symbols" - ||
  fail "TARE_0.1 has changed"
symbols "$(type -P released_program)" --undefined-only | cut -d@ -f1 |
  diff <(cut -d@ -f1 "$release/symbols") - || fail "the program should use every released function"

check_status 0 released_program regions
check_text out '(^|,)outer/scope/handle,'

check_status 0 released_program device
check_json layers.json 'scope("npu").details.clock_hz == 1e9 and scope("npu").counters.cycles.total == 1200'
check_json layers.json 'scope("conv").counters | map_values(.total) | [.cycles, .["dram-read-bytes",
  "dram-write-bytes", "sram-read-bytes", "sram-write-bytes"]] == [850, 4096, 300, 600, 2048]'
check_json records.json '[.scopes[] | select(.kind == "record") | [.name, .start, .end]] ==
  [["LOAD", 0, 100], ["CONV", 100, 1100]]'
check_json engines.json '[.scopes[1:][] | [.kind, .name, .details.work]] | sort ==
  [["engine", "dma", "transfer"], ["engine", "mac", "compute"]]'

# Its source also builds with today's headers, with the probes in or out.
for probes in -UTARE_DISABLE -DTARE_DISABLE; do
  cc -fsyntax-only -Wall -Werror -D_GNU_SOURCE $probes -I"$TARE_SOURCE/include" "$release/../program.c"
done

need_counting user
check_status 0 released_program counters
need_counting cpu
check_status 0 released_program cpus
