#!/usr/bin/env bash
# What limits a layer: its rates, its share of the roof, and the time that could be won.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
figures='.metrics | [.["macs-per-cycle", "macs-per-byte", "roof-share", "cycles-to-win"].value | select(.) | . * 1000 | round / 1000]'

cat >records.csv <<'END'
engine,start,end,dram_read,dram_write,macs,layers
mac,0,1000,1000,0,48000,dense
mac,1000,3000,6000,2000,8000,streaming
mac,3000,3400,100,0,6400,left|right
dma,3400,3500,0,200,0,copy
END
check_status 0 tare report records.csv --peak-macs 64 --peak-bandwidth 8 -o stored.json
check_text out 'at most 1,625 cycles could be won'
[[ $(sed -n '/^Limits/,/^$/p' out | awk 'NR > 2 && NR < 8 { printf "%s ", $1 }') == 'streaming dense left right copy ' ]] ||
  fail "the order: $(<out)"
check_json stored.json "(scope(\"dense\") | $figures) == [48, 48, 75, 250] and (scope(\"streaming\") | $figures) == [4, 1, 50, 1000]
  and (scope(\"left\") | $figures) == [16, 64, 25, 150] and (scope(\"copy\") | $figures) == [0, 0, 25, 75]"
check_json stored.json 'scope("dense").details.roof == "compute"'
check_json stored.json 'scope("streaming").details.roof == "memory" and scope("left").metrics["roof-share"].status == "apportioned"'

# A stored profile keeps the peak that is not given again.
tare report stored.json --peak-macs 32 -o low.json >out
check_json low.json "(scope(\"dense\") | $figures) == [48, 48, 150, 0] and (scope(\"streaming\") | $figures) == [4, 1, 50, 1000]
  and finding(\"implausible-ratio\")"
tare report low.json --peak-macs 64 -o again.json >out
cmp stored.json again.json

printf 'layer,us,macs\nconv,10,20000\n' >timed.csv
check_status 2 tare report timed.csv --columns name=layer,time=us:us,macs=macs --peak-macs 8
check_text err 'a roof needs layers with MACs, and with cycles or a clock rate'
tare report timed.csv --columns name=layer,time=us:us,macs=macs,clock=500e6 --peak-macs 8 --format json >out
check_json out "(scope(\"conv\") | $figures) == [4, 50, 2500]"
check_status 2 tare report records.csv --peak-macs 0
check_text err 'takes a positive number'
