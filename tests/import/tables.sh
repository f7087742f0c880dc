#!/usr/bin/env bash
# Tables of layers: each vendor's, any other through --columns, and an Ethos-U's log.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"
cp "$TARE_SOURCE"/tests/fuzz/seeds/{table,ethos_u}/* .
layers='[.scopes[] | select(.kind == "layer") | [.name, first(.counters[]).total]]'
# has FILE FILTER [OPTION]...
has() {
  check_status 0 tare report --format json "$1" "${@:3}"
  check_json out "$2"
}
# clean FILE LAYERS [OPTION]...
clean() {
  has "$1" "$layers == $2 and all(.findings[]; .severity == \"note\")" "${@:3}"
}
refused() {
  check_status 2 tare report "${@:2}"
  check_text err "$1"
}

vela='[["net/stem/Relu;net/stem/Conv2D", 4000], ["net/mix", 3000], ["net/head", 1000]]'
clean vela.csv "$vela"
check_json out 'all(.scopes[].counters[], .scopes[].metrics[]; .status == "estimated") and (finding("multiplexed") | not)
  and all(.scopes[]; .start == null and .calls == null) and .scopes[0].counters.macs.total == 416000
  and scope("net/mix").details.bound == "memory" and scope("CONV_2D").counters.cycles.total == 7000
  and any(.findings[]; .message | test("no time.*line 5"))'
cut -d, -f3 --complement vela.csv | sed '1s/Original Operator/TFLite_operator/; $d' >older.csv
clean older.csv "$vela"
clean openvino.csv '[["stem", 1250000], ["head", 375000]]'
jq .scopes out >expected
for script in 's/\./,/g' 's/;/,/g' 's/;/\t/g' 's/$/\r/' 's/[^;]*/"&"/g' '1s/.*/Run 7;;;\n\n\U&/' '3s/$/\n;;;;;;/'; do
  sed "$script" openvino.csv >variant.csv
  tare report --format json variant.csv | jq .scopes | grep -vi ignored_columns | cmp - <(grep -vi ignored_columns expected) ||
    fail "after sed '$script'"
done
for file in trtexec.json trtexec.log; do
  clean $file '[["stem + \"relu\"", 50500000], ["head", 10000000]]'
  check_json out '.scopes[0].count == 200 and scope("head").counters["wall-time"].mean == 50000'
done
sed "s/head/$(printf 'long_name_%s' {1..9})/" trtexec.json | COLUMNS=80 tare report - >out
check_text out '10.0 ms .* 50.0 µs$'
printf '[I] %s\n' '   Time(ms)     Avg.(ms)   Time(%)   Layer' '      10.00       0.0500     100.0   a + b' >newer.log
clean newer.log '[["a + b", 50000]]'
clean tflite.log '[["[net/stem]:0", 2000000], ["[net/loop]:1", 1000000]]'
check_json out '.findings == []'
clean rknn.log '[["InputOperator:x", 5000], ["Conv:stem", 120000], ["Reshape", 25000]]'
check_json out 'scope("Conv:stem").counters | .["wall-time"].status == "measured" and (.["memory-bytes"] | .total == 65536 and .status == "estimated")'
sed 's/Time(us) /Other    /; /^Total/d' rknn.log >build.log
clean build.log '[["InputOperator:x", 0], ["Conv:stem", 8000], ["Reshape", 900]]'
clean st.txt '[["ai_node_0", 1500000], ["ai_node_1", 500000]]'
clean st_older.txt '[["10011/(Merged Conv2d / Pool)", 1500000], ["10005/(Dense)", 500000]]'
printf '%s\n' ' c_id  type                id       time (ms)' ' 0     CONV2D              0         12,250  98.00 %' \
  ' 1     DENSE               1          0,250   2.00 %' '                                     12,500 ms' >target.txt
clean target.txt '[["CONV2D", 12250000], ["DENSE", 250000]]'
printf '%s\n' 'Layer ID    Name            Time(us)' '0           convolution     700' '2           pooling         40' 'Total Time(us): 740' >first.log
clean first.log '[["convolution", 700000], ["pooling", 40000]]'
clean nsys.txt '[["void gemm<float, 4>(float *, int)", 1200000], ["relu", 50000]]'
check_json out 'scope("relu").details.operator_calls == 20 and (.scopes[0].counters | keys) == ["engine-time"]'
clean rocprof.csv '[["gemm(float*, int) [clone .kd]", 4001], ["relu", 1500]]'
check_json out '.scopes[0].counters["wall-time"].total == 5500 and scope("stream 1").kind == "engine"'

{ seq -f 'Counter %g' -s, 2000 && seq -s, 2000; } | paste -d, - <(printf '%s\n' Kernel_Name,Start_Timestamp,End_Timestamp k,10,35) >wide.csv
clean wide.csv '[["k", 25]]'

# Each release of OpenVINO prints its times in another way.
for script in '' 's/ (ms): \([0-9]\)\./: \1/; s/1.625 milli/1625 micro/' 's/ (ms): /: 0:00:00.00/; s/1.625 milli/0:00:00.001625 micro/; s/\(00.00[0-9]\)\./\1/'; do
  sed "$script" openvino.log >printed.log
  clean printed.log '[["sub 1: stem, \"a\"...", 1250000], ["head", 375000]]'
done
cat openvino.log openvino.log | sed '1d; 4s/0.375/?/' >twice.log
has twice.log '[.findings[].message] | any(test("line 3 looked like data")) and any(test("total is 1.6")) and any(test("first table.*line 6"))'

# Cells that hold the delimiter unquoted, or are too wide for their column.
clean tflite.csv '[["Delegate/Convolution (NHWC\t F32) IGEMM:0", 250000], ["[net/a, net/b]:1", 750000]]'
check_json out 'scope("Convolution (NHWC, F32) IGEMM").kind == "operator"'
clean vela.txt '[["stem", 4000], ["mix", 3000], ["up", 1000]]'
check_json out '.findings == [] and scope("mix").counters.macs.total == 25600'
sed 's/ mix$/ m x/' vela.txt >pushed.txt
has pushed.txt "$layers"' == [["stem", 4000], ["up", 1000]] and any(.findings[]; .message | test("line 5 looked like data"))'
printf '\t%24s\t%9s\t%9s\t%s\n' '[node type]' '[first]' '[avg ms]' '[Name]' 'Add (ND, F32)' 0.300 0.250 a:0 \
  'Global Average Pooling (NWC, F32) Reduce' 2.100 2.000 b:1 | expand >expanded.log
clean expanded.log '[["a:0", 250000], ["b:1", 2000000]]'
check_json out '[.scopes[].details.operator | values] == ["Add (ND, F32)", "Global Average Pooling (NWC, F32) Reduce"]'
sed -n '/^Number/,$p' tflite.log >summary.log
clean summary.log '[["CONV_2D", 2000000]]'

sed 's/ /\xc2\xa0/g' tflite.log >pasted.log
clean pasted.log '[["[net/stem]:0", 2000000], ["[net/loop]:1", 1000000]]'
sed 's/Conv2D.*%/\x1b[1m&\x1b[0m/' st.txt >coloured.txt
clean coloured.txt '[["ai_node_0", 1500000], ["ai_node_1", 500000]]'
sed 's/1700000000000005001/1.70E+18/' rocprof.csv >rounded.csv
refused 'rounded.csv:2: 1.70E.18 has lost its last digits' rounded.csv

# Nothing is dropped in silence.
sed 's/1.625/2.625/' openvino.csv >total.csv
has total.csv '.scopes[0].counters["wall-time"].total == 1625000 and any(.findings[]; .severity == "warning" and (.message | test("total is 2.6")))'
sed 's/(us): 150/(us): 190/' rknn.log >total.log
has total.log 'finding("unattributed")'
for file in tflite.csv st_older.txt target.txt; do
  sed 's/avg=1000/avg=1200/; s/2.000 (/2.100 (/; s/12,500/13,500/' $file >total.log
  has total.log 'any(.findings[]; .message | test("total is"))'
done
for script in 's/0.375/failed/' 's/^head/he;ad/' 's/0.375/-1/'; do
  sed "$script" openvino.csv >bad.csv
  has bad.csv 'any(.findings[]; .severity == "warning" and (.message | test("line 5 looked like data")))'
done
sed 's/(1,3,64,64)/(1,3,64,64),(8,3,3,3)/' rknn.log >shifted.log
has shifted.log 'any(.findings[]; .message | test("line 5 looked like data"))'
has vela.csv "$layers"' == [["net/stem/Relu;net/stem/Conv2D", 4000], ["others", 4000]]' --max-rows 1

printf 'Op;Begin;Took (µs);Work\nconv;0;1,5;2\npool;2;0,25;0\n' >own.csv
clean own.csv '[["conv", 1500], ["pool", 250]]' --columns 'name=op,time=Took (µs):us,macs=Work:K'
check_json out 'scope("conv").counters.macs.total == 2000'
has own.csv 'scope("pool") | .start == 2000 and .end == 2250' --columns 'name=op,time=Took (µs):us,start=Begin:us'
has own.csv 'scope("conv").counters["wall-time"].status == "estimated"' --columns 'name=op,time=Took (µs):us,estimated'
refused 'no header has all the titles' own.csv --columns name=op,time=Spent:us
refused 'time needs a unit' own.csv --columns name=op,time=Begin
refused "'tim' is not name" own.csv --columns name=op,tim=Begin:us
has rknn.log 'scope("Conv:stem").metrics["roof-share"].value | round == 7' --columns clock=1e9 --peak-bandwidth 8
refused 'clock takes hertz' rknn.log --columns clock=fast
check_status 0 tare report --format markdown --peak-macs 128 --peak-bandwidth 8 vela.csv
check_text out 'At 128 MACs a cycle'
check_text out 'peak-bandwidth is not used'
printf 'layer\ttime\nconv\t1,500\n' >either.tsv
refused 'either.tsv:2: "1,500" may be thousands or a fraction' either.tsv --columns name=layer,time=time:ms
clean either.tsv '[["conv", 1500]]' --columns name=layer,time=time:cycles

sed '/^[0-9]/s/ 120 /   0 /; /^[0-9]/s/ 25 /  0 /; /^[0-9]/s/ 5 / 0 /' rknn.log >untimed.log
refused 'every time under this header is 0' untimed.log

# A compiler names layers for their tensors, and firmware for their operators.
printf '%s\n' '"Event","Tag","Ticks"' 0,CONV_2D,5000 1,CONV_2D,2700 2,FULLY_CONNECTED,1000 3,SOFTMAX,70 >board.log
changes='[.scopes as $all | .comparisons[] | select(.counter == "cycles" and $all[.scope - 1].kind == "layer") |
  [$all[.baseline - 1].name, (.change_percent | round), .verdict]] | sort'
check_status 0 tare diff --tick-cycles 1 --format json vela.csv board.log
check_json out "($changes)"' == [["net/head", 0, "unresolved"], ["net/mix", -10, "unresolved"],
  ["net/stem/Relu;net/stem/Conv2D", 25, "unresolved"]] and ((finding("scope-mismatch") or finding("cycles-unexplained")) | not)'
tare diff vela.csv board.log >out
check_text out 'one side counts ticks'
tare diff --format json vela.csv kit.log >out
check_json out '(.comparisons | map(.change_percent | round)) == [15] and all(.scopes[]; .details.match == null)'
cat board.log kit.log >both.log
tare diff --format json vela.csv both.log >out
check_json out '(.comparisons | map(.change_percent | round)) == [15]'
sed -i 's/3,SOFTMAX/3,CONV_2D/' board.log
check_status 0 tare diff --tick-cycles 1 --format json vela.csv board.log
check_json out "($changes)"' == [["net/head", 0, "unresolved"]]'

has kit.log '.scopes[0] | .count == 2 and (.counters | map_values(.samples)) == {"axi0-rd-data-beat-received": [500, 520],
  "npu-active": [9000, 9200], "npu-idle": [100, 100], cycles: [9100, 9300]}'
has executorch.log '.findings == [] and (.scopes[0].counters | map_values(.total)) ==
  {cycles: 4000, "ext0-rd-data-beat-received": 300, "npu-idle": 25, "pmu-counter-2": 1}'
