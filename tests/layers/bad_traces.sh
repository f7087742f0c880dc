#!/bin/bash
# Broken traces are refused with their file, line and cause, and partial ones flagged.
# shellcheck source=tests/layers/inputs.sh
source "$TARE_SOURCE/tests/layers/inputs.sh"

# edited FILE SED_SCRIPT PATTERN
edited() {
  sed "$2" "$1" >bad.json
  refused bad.json "bad.json:$3"
}
edited onnx.json 's/"dur":50/"dur":-50/' '5: the event ends before its start'
edited onnx.json 's/"ts":1010/"ts":1e17/' '5: "ts" is 1e17 µs, which overflows'
edited onnx.json 's/"ts":1010/"ts":"soon"/' '5: "ts" is "soon", not a number'
edited onnx.json 's/"dur":50,//' '5: the event has no number "dur"'
edited onnx.json 's/"dur":50,/"dur":50/' '5: broken JSON'
edited onnx.json '4s/.*/17,/' '4: an event must be an object'
edited onnx.json '/"Node"/d' ' the trace has no operators'
edited torch.json '6,99d' '6: broken JSON: the file ends too soon'
edited plain.json 's/"ts":100/"ts":-5/' '8: the event ends before its start on line 2'
edited plain.json '1s/\[/3, "other": [/' ' the JSON has no array "traceEvents"'

{ echo '[{"args":'; printf '%100000s' '' | tr ' ' '['; } >deep.json
refused deep.json 'deep.json:2: JSON nested more than 256 deep'

# Lines are counted across chunks, and past a string that is longer than many of them.
{ echo '[{"ph":"M","args":{"source":"'"$(printf '%3000000s' '')"'"}},'; sed 1d onnx.json; } >long.json
read_as_json long.json
check_json profile 'scope("conv").counters["wall-time"].total == 80000'
edited long.json 's/"dur":50/"dur":-50/' '5: the event ends before its start'
gzip long.json
refused long.json.gz 'larger than the limit' --max-size 2000000

sed '$d' onnx.json >open.json
read_as_json open.json
check_json profile 'any(.findings[]; .severity == "warning" and (.message | test("never closed")))'
sed '/"ts":100}/d' plain.json >unended.json
read_as_json unended.json
check_json profile 'finding("unbalanced-region") and all(.scopes[]; .name != "frame")'
