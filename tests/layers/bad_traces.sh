#!/bin/bash
# Broken traces are refused with their file, line and cause, and partial ones flagged.
# shellcheck source=tests/layers/inputs.sh
source "$TARE_SOURCE/tests/layers/inputs.sh"

# edited FILE SED_SCRIPT PATTERN
edited() {
  sed "$2" "$1" >bad.json
  refused bad.json "bad.json:$3"
}
# skipped FILE SED_SCRIPT PATTERN: the event of conv's first run is left out, with a warning.
skipped() {
  sed "$2" "$1" >bad.json
  read_as_json bad.json
  check_json profile 'scope("conv").counters["wall-time"].total == 30000 and finding("unread-input")'
  check_text profile "'conv_kernel_time' on line 5 $3"
}
skipped onnx.json 's/"dur":50/"dur":-50/' 'has a .*dur.* of -50'
skipped onnx.json 's/"ts":1010/"ts":1e17/' 'has a .* of 1e17 µs, which overflows'
skipped onnx.json 's/"ts":1010/"ts":"soon"/' 'has a .*soon.*, not a number'
skipped onnx.json 's/"dur":50,//' 'has no number .*dur'
edited onnx.json 's/"dur":50,/"dur":50/' '5: broken JSON'
edited onnx.json '4s/.*/17,/' '4: an event must be an object'
edited onnx.json '/"Node"/d' ' the trace has no operators'
edited plain.json '1s/\[/3, "other": [/' ' the JSON has no array "traceEvents"'

{ echo '[{"args":'; printf '%100000s' '' | tr ' ' '['; } >deep.json
refused deep.json 'deep.json:2: JSON nested more than 256 deep'

# Lines are counted across chunks, and past a string that is longer than many of them.
{ echo '[{"ph":"M","args":{"source":"'"$(printf '%3000000s' '')"'"}},'; sed 1d onnx.json; } >long.json
read_as_json long.json
check_json profile 'scope("conv").counters["wall-time"].total == 80000'
skipped long.json 's/"dur":50/"dur":-50/' 'has a .*dur'
gzip long.json
refused long.json.gz 'larger than the limit' --max-size 2000000

sed '$d' onnx.json >open.json
read_as_json open.json
check_json profile 'any(.findings[]; .severity == "warning" and (.message | test("never closed")))'
sed '/"ts":100}/d' plain.json >unended.json
read_as_json unended.json
check_json profile 'finding("unbalanced-region") and all(.scopes[]; .name != "frame")'

# Numbers that JSON lacks, some across the end of a chunk, and a comma after the last event.
awk 'BEGIN {
  printf "{\"traceEvents\":["
  for (i = 0; i < 9000; i++)
    printf "{\"ph\":\"X\",\"name\":\"a\\\": inf,\",\"ts\":%d,\"dur\":1,\"args\":{\"a\": -Infinity,\"b\":NaN,\"c\": inf }},\n", i
  print "{\"ph\":\"X\",\"name\":\"b\",\"ts\":0,\"dur\":nan},]}" }' >loose.json
read_as_json loose.json
check_json profile 'scope("a\": inf,").count == 9000 and (.findings | map(.message) | length == 1 and (.[0] | test(".b. on line 9001")))'

# A file may end anywhere.
{ head -6 torch.json; printf '{"ph":"X","name":"cut sh'; } >cut.json
read_as_json cut.json
check_json profile 'any(.findings[]; .message | test("never closed")) and any(.scopes[]; .kind == "layer")'

printf '[{"ph":"X","name":"caf\xe9\tau lait","ts":0,"dur":3}]' >latin.json
read_as_json latin.json
check_json profile 'scope("caf\ufffd au lait").counters["wall-time"].total == 3000 and finding("unread-input")'
# An escape may lie across two chunks, of 65,536 bytes.
for padding in {65520..65527}; do
  printf '[%*s{"name":"\\u00e9\\\\\\q","ph":"X","ts":0,"dur":3}]' "$((padding - 2))" '' >split.json
  read_as_json split.json
  check_json profile '.scopes[1].name == "é\\\\q"'
done
