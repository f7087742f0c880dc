#!/bin/bash
# Chrome traces, by ONNX Runtime's and PyTorch's conventions and by none.
# shellcheck source=tests/layers/inputs.sh
source "$TARE_SOURCE/tests/layers/inputs.sh"

layers='[.scopes[] | select(.kind == "layer") | {(.name): .counters["wall-time"].total}] | add'

read_as_json onnx.json
check_json profile "($layers) == {conv: 80000, branch: 13000, relu: 7000}"
check_json profile 'scope("conv") | .count == 2 and .details.operator == "Conv" and
  .counters["wall-time"].samples == [50000, 30000] and .counters["output-bytes"].total == 128 and
  .counters["parameter-bytes"].total == 0 and (.counters | has("input-bytes") | not)'
check_json profile 'scope("relu").counters["wall-time"].samples == [7000, 0]'
check_json profile '.scopes[0] | .count == 2 and .counters["wall-time"].samples == [100000, 60000]'
check_json profile 'scope("If") | .kind == "operator" and .counters["wall-time"].total == 13000'
check_json profile 'scope("thread 1") | .details.gaps == 0 and .metrics.utilisation.value == 62.5'
check_json profile 'all(.findings[]; .severity == "note")'

gzip -k torch.json
read_as_json torch.json.gz
check_json profile "($layers)"' == {"aten::linear": 59999, "aten::addmm": 160501, "aten::relu": 30000, unclassified: 1000}'
check_json profile '[scope("aten::addmm"), scope("aten::relu"), scope("unclassified"), .scopes[0] |
  .counters["gpu-kernel-time"].total] == [100500, 20000, 1000, 121500]'
check_json profile '.scopes[0].counters | .["gpu-kernels"].total == 3 and .["wall-time"].samples == [250000]'
check_json profile 'scope("aten::linear") | .counters["gpu-copy-bytes"].total == 4096 and .metrics["transfer-hidden"].value == 75'
check_json profile '[.scopes[] | select(.kind == "engine") | .name] == ["GPU 0 stream 7", "GPU 0 stream 8", "thread 1"]'
check_json profile '.scopes[0].details.outside_runs == 1000 and scope("unclassified").counters["wall-time"].mean == 1000'
check_text profile '"start": 1700000000000020001, "end": 1700000000000080002'
cp profile in-order
{ head -1 torch.json; sed '1d; $d; s/,$//' torch.json | tac | paste -sd,; echo ']}'; } >reversed.json
read_as_json reversed.json
cmp <(jq .scopes in-order) <(jq .scopes profile)

read_as_json plain.json
check_json profile "($layers) == {frame: 50000, draw: 40000, late: 30000, load: 20000}"
check_json profile 'scope("draw") | .count == 2 and .counters.busy.total == 40000 and .counters["wall-time"].max == 30000'
check_json profile 'scope("frame").counters.busy.total == 100000 and scope("loader").kind == "engine"'
read_as_json plain.json --level record
check_json profile '[.scopes[] | select(.kind == "record") | .name] == ["frame", "draw", "draw", "load", "late"]'

# Two sessions at once: each node belongs to the run on its own thread.
jq '. + map(.tid = 8 | .ts += 3)' onnx.json >concurrent.json
read_as_json concurrent.json
check_json profile 'scope("conv").counters["wall-time"].samples == [50000, 50000, 30000, 30000]'

jq 'map(.pid = 70 | .tid = 70 | if .name == "conv_kernel_time" then .dur -= 20 else . end)' onnx.json >faster.json
tare diff --format json onnx.json faster.json >changes
check_json changes 'any(.comparisons[]; .counter == "wall-time" and (.change_percent | near(-50; 1e-9)))'
check_status 0 tare diff --fail-above gpu-kernel-time=1% torch.json reversed.json

read_as_json "$TARE_SOURCE/tests/fuzz/seeds/trace/halves.json"
check_json profile "($layers)"' == {step: 50000, next: 30000, blink: 0, fetch: 190000, Parse: 70000, Source: 20000, "C:\\work\\aé": 4000}'
check_json profile 'scope("async net").kind == "engine" and [scope("fetch").calls[] | .end - .start] == [20000, 180000]'
check_text profile "1 event left out as unfinished: 'lost' on line 2 never ends"

read_as_json "$TARE_SOURCE/tests/fuzz/seeds/trace/lanes.json"
check_json profile "($layers) == {stem: 315000, while: 20000, fusion: 70000, saxpy: 7000, CopyHostToDevice: 3000, paint: 2000}"
check_json profile '(.scopes[0].counters | .["gpu-kernel-time"].total == 397000 and .["gpu-copy-time"].total == 3000) and
  ([.scopes[] | select(.kind == "engine") | .details.work] | sort) == ["compute", "compute", "compute", "host", "host", "transfer"]'
check_text profile 'second views of other events: 2 events'

jq -n '[{cat: "cpu_op", name: "add", pid: 1, ts: 0, dur: 9}, {cat: "mtia_runtime", name: "launch", pid: 1, ts: 1, dur: 1, args: {correlation: 4}},
  {cat: "mtia_ccp_events", name: ("add-float", "dma_request", "event_wait"), pid: 0, ts: 20, dur: 5, args: {correlation: 4}} | .ph = "X"]' >mtia.json
read_as_json mtia.json
check_json profile 'scope("add").counters | .["gpu-kernel-time"].total == 5000 and .["gpu-copy-time"].total == 5000 and .["wall-time"].total == 19000'
