# shellcheck shell=bash
# Sourced by the tests here: small inputs with known answers, written to the current folder.
# shellcheck source=tests/check.sh
source "$TARE_SOURCE/tests/check.sh"

cp "$TARE_SOURCE/examples/misleading-layers/records.csv" npu.csv

# Two runs, out of order, with sizes as strings. The If node holds another.
cat >onnx.json <<'END'
[
{"cat":"Session","pid":7,"tid":7,"ts":0,"dur":900,"ph":"X","name":"session_initialization"},
{"cat":"Node","pid":7,"tid":7,"ts":2010,"dur":30,"ph":"X","name":"conv_kernel_time","args":{"op_name":"Conv","output_size":"64","parameter_size":"0","shape":[{"name":"x"}]}},
{"cat":"Node","pid":7,"tid":7,"ts":1005,"dur":0,"ph":"X","name":"conv_fence_before"},
{"cat":"Node","pid":7,"tid":7,"ts":1010,"dur":50,"ph":"X","name":"conv_kernel_time","args":{"op_name":"Conv","output_size":"64","parameter_size":"0"}},
{"cat":"Node","pid":7,"tid":7,"ts":1065,"dur":7,"ph":"X","name":"relu_kernel_time","args":{"op_name":"Relu"}},
{"cat":"Node","pid":7,"tid":7,"ts":1060,"dur":20,"ph":"X","name":"branch_kernel_time","args":{"op_name":"If"}},
{"cat":"Session","pid":7,"tid":7,"ts":1002,"dur":90,"ph":"X","name":"SequentialExecutor::Execute"},
{"cat":"Session","pid":7,"tid":7,"ts":2000,"dur":60,"ph":"X","name":"model_run"},
{"cat":"Session","pid":7,"tid":7,"ts":1000,"dur":100,"ph":"X","name":"model_run"}
]
END

# The first kernel's External id is its correlation, which is also aten::relu's id. The second has
# no launch in the trace, and the third no cause at all.
cat >torch.json <<'END'
{"deviceProperties": [{"name": "gpu"}], "traceEvents": [
{"ph":"X","cat":"user_annotation","name":"ProfilerStep#4","pid":9,"tid":"9","ts":1700000000000000,"dur":200},
{"ph":"X","cat":"cpu_op","name":"aten::addmm","pid":9,"tid":9,"ts":1700000000000020.001,"dur":60.001,"args":{"External id":2}},
{"ph":"X","cat":"cpu_op","name":"aten::linear","pid":9,"tid":9,"ts":1700000000000010,"dur":100,"args":{"External id":1}},
{"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":9,"tid":9,"ts":1700000000000030,"dur":5,"args":{"correlation":3}},
{"ph":"X","cat":"cuda_runtime","name":"cudaMemcpyAsync","pid":9,"tid":9,"ts":1700000000000012,"dur":5,"args":{"correlation":4}},
{"ph":"X","cat":"cpu_op","name":"aten::relu","pid":9,"tid":9,"ts":1700000000000120,"dur":10,"args":{"External id":3}},
{"ph":"X","cat":"python_function","name":"forward","pid":9,"tid":9,"ts":1700000000000005,"dur":150},
{"ph":"X","cat":"gpu_memcpy","name":"Memcpy HtoD","pid":0,"tid":8,"ts":1700000000000120,"dur":20,"args":{"correlation":4,"bytes":4096}},
{"ph":"X","cat":"kernel","name":"gemm","pid":0,"tid":7,"ts":1700000000000125,"dur":100.5,"args":{"correlation":3,"External id":3}},
{"ph":"X","cat":"kernel","name":"clamp","pid":0,"tid":7,"ts":1700000000000230,"dur":20,"args":{"correlation":50,"External id":3}},
{"ph":"X","cat":"kernel","name":"stray","pid":0,"tid":7,"ts":1700000000000300,"dur":1,"args":{"correlation":51}},
{"ph":"X","cat":"gpu_user_annotation","name":"ProfilerStep#4","pid":0,"tid":7,"ts":1700000000000125,"dur":125},
{"ph":"X","cat":"cuda_sync","name":"Stream Sync","pid":0,"tid":7,"ts":1700000000000250,"dur":9},
{"ph":"X","cat":"Trace","name":"PyTorch Profiler (0)","pid":"Spans","tid":"PyTorch Profiler","ts":1700000000000000,"dur":400},
{"ph":"f","cat":"ac2g","name":"ac2g","id":3,"pid":0,"tid":7,"ts":1700000000000125}
]}
END

cat >plain.json <<'END'
{"traceEvents": [
{"ph":"B","name":"frame","pid":1,"tid":1,"ts":0},
{"ph":"B","name":"draw","pid":1,"tid":1,"ts":10},
{"ph":"B","name":"draw","pid":1,"tid":1,"ts":20},
{"ph":"E","pid":1,"tid":1,"ts":30},
{"ph":"E","pid":1,"tid":1,"ts":50},
{"ph":"X","name":"late","pid":1,"tid":1,"ts":90,"dur":30},
{"ph":"E","pid":1,"tid":1,"ts":100},
{"ph":"X","name":"load","pid":1,"tid":2,"ts":40,"dur":20},
{"ph":"M","name":"thread_name","pid":1,"tid":2,"args":{"name":"loader"}}
]}
END

# read_as_json FILE [OPTION...]: leaves the profile in the file profile.
read_as_json() {
  tare report --format json "$@" >profile
}

# refused FILE PATTERN [OPTION...]
refused() {
  check_status 2 tare report "$1" "${@:3}"
  check_text err "$2"
}
