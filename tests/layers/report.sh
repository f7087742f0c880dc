#!/bin/bash
# The text and Markdown report of layers, and its timeline.
# shellcheck source=tests/layers/inputs.sh
source "$TARE_SOURCE/tests/layers/inputs.sh"

export LC_ALL=C.UTF-8 COLUMNS=80

fits() {
  (($(wc -L <"$1") <= 80)) || fail "$1 is wider than 80 columns: $(cat "$1")"
}

tare report -v npu.csv >text
check_text text '^  conv1 +0 +950 +950 +\*334 +13.6% .* compute$'
check_text text '^  └ together +1,000 +40.8%'
check_text text '^  dense2 +400 +1,450 +1,050 +1,400 +57.1% +█{10} +memory$'
check_text text '^  total +8,801 +1,200 '
check_text text '^  mac +compute +1,200 +80.0% +█{8} +1 +50 +950'
check_text text '^  dma-out +·{57}▒█{6}$'
check_text text '^ +0 +1,500 cycles$'
fits text

tare report torch.json >text
check_text text '^  aten::addmm +1 +60.0 µs +1 +101 µs'
check_text text '3 GPU kernels took 121.500 µs'
tare report onnx.json >text
check_text text '^  conv +Conv +2 +80.0 µs +80.0%'
printf '"Event","Tag","Ticks"\n0,CONV_2D,10\n1,CONV_2D,2\n12k (     12400 )  cycles total\n' >firmware.log
tare report firmware.log >text
check_text text '^  1 +CONV_2D +2 +2,048 +16.5%'
check_text text '^ +in no layer +112 +0.9%$'
sed 's/150,950/150,650/' npu.csv >faster.csv
tare report -v npu.csv faster.csv >text
check_text text '^  mac +compute +2,100 +70.0%'
check_text text 'Totals are over 2 runs'
tare report npu.csv npu.csv --format json >twice.json
check_json twice.json '[.findings[] | select(.id == "overlap").message[:28]] == ["The records add up to 4,900 "]'
tare report npu.csv --format markdown >text
check_text text '^\| dense2 \| 400 \| 1,450 \|'
check_text text '^```text$'

awk 'BEGIN {
  print "name,engine,start,end,layers"
  for (i = 1; i <= 300; i++) printf "OP,mac,%d,%d,/model/encoder/layer.%d/attention/output/MatMul\n", 1000 * i, 1001 * i, i
}' >many.csv
tare report many.csv >text
check_text text '^  286 more +41,041 '
fits text

printf 'name,engine,start,end,layers\n\033[2J,\033]0;x\a,0,9,\033[31m|<b>\nX,dma,0,9,=1+1\n' >escapes.csv
for input in npu.csv many.csv escapes.csv torch.json onnx.json plain.json; do
  for level in layer record engine; do
    tare report -v "$input" --level "$level" >text
    fits text
    if grep -q $'\033' text; then fail "$input let an escape through"; fi
  done
done
