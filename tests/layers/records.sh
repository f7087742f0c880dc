#!/bin/bash
# Device records as CSV, and as people save it.
# shellcheck source=tests/layers/inputs.sh
source "$TARE_SOURCE/tests/layers/inputs.sh"

read_as_json npu.csv
check_json profile '[.scopes[] | select(.kind == "layer") | [.name, .start, .end,
    .counters.cycles.total, .counters.busy.total, .counters["dram-read-bytes"].total]] ==
  [["conv1", 0, 950, 334, 950, 534], ["bn1", 0, 950, 334, 950, 534], ["relu1", 0, 950, 332, 950, 533],
   ["dense2", 400, 1450, 1400, 1050, 7200], ["unclassified", 1450, 1500, 50, 50, 0]]'
check_json profile 'scope("bn1").counters | .cycles.status == "apportioned" and
  .cycles.shared_with == ["conv1", "relu1"] and (has("sram-read-bytes") | not)'
check_json profile '.scopes[0].counters | .cycles.total == 1500 and .["engine-cycles"].total == 2450'
check_json profile 'scope("mac").metrics.utilisation.value == 80 and scope("dma-in").details.work == "transfer"'
check_json profile 'finding("overlap") and finding("unattributed") and all(.findings[]; .severity == "note")'
jq .scopes profile >expected

same() {
  cat >"$1"
  read_as_json "$1"
  jq .scopes profile | cmp -s - expected || fail "$1 gave another result"
}
tr , ';' <npu.csv | same semicolons
tr , '\t' <npu.csv | same tabs
tr '\n' '\r' <npu.csv | same returns
sed 's/$/\r/; 1s/^/\xEF\xBB\xBF/' npu.csv | same windows
sed '1s/_/ /g; 1s/.*/\U&/' npu.csv | same capitals
sed '1s/^/Profile of the NPU, second try\n,,\n\n/; 3s/^/\n,,,,,,\n# a remark\n/' npu.csv | same titled
sed 's/[^,]*/"&"/g; s/|/ | /g' npu.csv | same quoted
sed 's/,/ , /g' npu.csv | same spaced
sed 's/,7200,/,"7,200",/; s/,1601,/,0x641,/; s/,950,/,950.0,/; s/,0,0,conv/,,,conv/; s/,$//' npu.csv | same spelled
awk -F, -v OFS=, '{print $7, $4, $3, $6, $5, $2, $1}' npu.csv | same reordered
{ head -1 npu.csv; tail -n +2 npu.csv | tac; } | same reversed
{ head -3 npu.csv; sed 2,3d npu.csv; } | same joined
head -c -1 npu.csv | same unterminated
gzip <npu.csv | same packed

read_as_json npu.csv --level record
check_json profile '[.scopes[] | select(.kind == "record") | .counters.cycles.total] == [200, 800, 900, 400, 100, 50]'
check_json profile 'scope("CONV").details | .engine == "mac" and .layers == "conv1|bn1|relu1"'
read_as_json npu.csv --level engine
check_json profile '[.scopes[1:][] | [.name, .counters.cycles.total]] == [["dma-in", 1100], ["dma-out", 150], ["mac", 1200]]'
read_as_json npu.csv --max-rows 1
check_json profile 'scope("others").counters.cycles.total == 1000'

cat >full.csv <<'END'
seq,name,engine,kind,start,end,layers,weights,sram_read_bytes,dram_read_bytes,total_cycles,clock_hz,energy
2,B,e0,Compute,0,100,a|b,0.75|0.25,0,,400,1e9,5
1,A,e1,transfer,0,50,a,,0,,,,6
END
read_as_json full.csv
check_json profile '[scope("a"), scope("b") | .counters.cycles.total] == [125, 25]'
check_json profile 'scope("a") | .counters["sram-read-bytes"].total == 0 and (.counters | has("dram-read-bytes") | not)'
check_json profile '.scopes[0] | .counters.cycles.total == 400 and .details.clock_hz == 1e9 and .details.ignored_columns == "energy"'
check_json profile 'scope("e0").metrics.utilisation.value == 25 and scope("e1").details.work == "transfer"'
read_as_json full.csv --level record
check_json profile '[.scopes[] | select(.kind == "record") | .details.sequence] == [1, 2]'

sed 's/1350,1450/1350,1800/; s/1450,1500/1800,1850/' npu.csv >slower.csv
tare diff --format json npu.csv slower.csv >changes
check_json changes 'any(.comparisons[]; .counter == "cycles" and (.change_percent | near(25; 1e-9)))'
check_status 1 tare diff --fail-above cycles=2% npu.csv slower.csv
check_status 0 tare diff --fail-above cycles=2% npu.csv reversed
