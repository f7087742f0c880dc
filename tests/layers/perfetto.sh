#!/bin/bash
# Perfetto traces hold every call on a track, and read back as the profile that they were.
# shellcheck source=tests/layers/inputs.sh
source "$TARE_SOURCE/tests/layers/inputs.sh"

cat >regions.json <<'END'
{"tare": 1, "scopes": [
 {"id": 1, "parent": null, "kind": "region", "name": "outer", "count": 1,
  "counters": {"wall-time": {"unit": "ns", "status": "measured", "total": 900},
               "page-faults": {"status": "measured", "total": 3}},
  "calls": [{"start": 5000, "end": 5900, "track": "main", "values": {"wall-time": 900, "page-faults": 3}}]},
 {"id": 2, "parent": 1, "kind": "region", "name": "inner", "count": 2,
  "counters": {"wall-time": {"unit": "ns", "status": "measured", "total": 450}},
  "calls": [{"start": 5100, "end": 5350, "track": "main", "values": {"wall-time": 250}},
            {"start": 5800, "end": 6000, "track": "worker", "values": {}}]}]}
END
printf '"Event","Tag","Ticks"\n0,CONV_2D,10\n1,SOFTMAX,2\n12k (     12400 )  cycles total\n' >firmware.log
printf 'name,engine,start,end,layers\n"a""\\",\033[1m,0,9,</script>|µ\n' >names.csv

for input in npu.csv names.csv onnx.json torch.json plain.json regions.json firmware.log; do
  tare report "$input" --format perfetto >"$input.trace"
  tare report "$input" --format json >direct
  read_as_json "$input.trace"
  cmp direct profile || fail "$input changed on its way through Perfetto"
done

slices='[.traceEvents[] | select(.ph == "X")]'
tracks='[.traceEvents[] | select(.name == "thread_name") | .args.name] | sort'
check_json npu.csv.trace "($tracks)"' == ["dma-in", "dma-out", "mac"]'
check_json npu.csv.trace "$slices"' | (map(.args.cycles) | add) == 2450 and
  any(.name == "dense2" and .args.name == "MATMUL" and .ts == 1000 and .dur == 400)'
check_json regions.json.trace "($tracks)"' == ["main", "worker"]'
check_json regions.json.trace "$slices"' | map([.name, .ts, .dur]) == [["outer", 0, 0.9], ["inner", 0.1, 0.25], ["inner", 0.8, 0.2]]
  and .[0].args["page-faults"] == 3'
check_json torch.json.trace "$slices"' | any(.name == "aten::addmm" and .ts == 10.001 and .dur == 60.001)'
check_json firmware.log.trace "$slices"' | any(.name == "SOFTMAX" and .ts == 10240 and .dur == 2048)'

# "late" overlaps "frame" without nesting in it, which one track cannot show.
check_json plain.json.trace "$slices"' | map(select(.name == "frame" or .name == "late") | .tid) | unique | length == 2'

LC_ALL=C.UTF-8 tare report regions.json >text
check_text text '^  worker +·+.█+$'
check_text text '^  outer +█+.·+$'

sed '1s/$/,clock_hz/; 2s/$/,500000000/' npu.csv | tare report - --format perfetto >clocked.trace
check_json clocked.trace "$slices"' | any(.args.name == "MATMUL" and .ts == 2 and .dur == 0.8)'

sed 's/"tare_call": "[0-9]*/"tare_call": "99/' npu.csv.trace >bad.trace
refused bad.trace 'bad.trace:[0-9]+: the event.s call has no scope'
