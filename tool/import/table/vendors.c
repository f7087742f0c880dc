/* The tables that tare knows. A file is read as the first whose header it has. */
#include "import/table/table.h"

#define TFLITE                                                                                \
    .after = "Regular Benchmark Runs", .total = " avg=", .total_divisor = 1000, .repeats = 2, \
    .has_summaries = true

const struct tare_table_vendor tare_table_vendors[] = {
    {"Arm Vela",
     "name=Name,operator=TFLite_operator|TOSA_operator|Original Operator,time=Op Cycles:cycles,"
     "macs?=MAC Count,status?=Target,+compute-cycles?=NPU:cycles,+sram-cycles?=SRAM AC:cycles,"
     "+dram-cycles?=DRAM AC:cycles,+on-chip-flash-cycles?=OnFlash AC:cycles,"
     "+flash-cycles?=OffFlash AC:cycles,estimated",
     .skipped = "CPU", .has_summaries = true, .has_subgraphs = true},
    /* Releases before 2021 gave no unit. */
    {"OpenVINO",
     "name=layerName,operator=layerType,status=execStatus,time=realTime (ms)|realTime:ms",
     .skipped = "NOT_RUN|OPTIMIZED_OUT", .total = "Total time:"},

    {"TensorRT", "name=name,time=timeMs:ms", .runs = "count,"},
    {"TensorRT", "name=Layer,time=Time (ms):ms", .runs = "=== Profile (", .prefix = "[I]"},
    {"TensorRT", "name=Layer,time=Avg. Time (ms)|Avg.(ms):ms,status=Time %|Time(%)",
     .prefix = "[I]"},
    {"TensorRT", .columns = "name=name,time=averageMs:ms"},

    {"TensorFlow Lite", "name=Name,operator=node type,mean=avg ms:ms,calls=times called", TFLITE},
    {"TensorFlow Lite", "name=Name,operator=node type,time=avg ms:ms", TFLITE},
    /* Often only the summary by node type is passed on. */
    {"TensorFlow Lite", "name=node type,time=avg ms:ms,calls=count", TFLITE},

    {"RKNN", "name=FullName,operator=OpType,time=Time(us):us,bytes?=RW(KB):KiB",
     .total = "Total Operator Elapsed", .has_summaries = true, .predicts_bytes = true},
    {"RKNN",
     "name=FullName,operator=OpType,time=Cycles(DDR/NPU/Total)|Total Cycles:cycles,"
     "bytes?=RW(KB):KiB,estimated",
     .has_summaries = true},
    {"RKNN", "name=Name,operator?=Operator,time=Time(us):us,status=Layer ID",
     .total = "Total Time("},

    {"ST Edge AI", "name=name,operator=type,time=dur (ms):ms,status=c_id", .has_summaries = true},
    {"ST Edge AI", "operator=type|desc,time=dur (ms)|time (ms)|ms:ms,status=c_id|Clayer",
     .has_summaries = true, .never_groups = true},

    {"Nsight Systems", "name=Name,start=Start (ns):ns,time=Duration (ns):ns,engine=Strm",
     .is_concurrent = true},
    /* Releases before 2020.4 gave no unit. */
    {"Nsight Systems", "name=Name|Operation,time=Total Time (ns)|Total Time:ns,calls=Instances",
     .is_concurrent = true},

    {"rocprof",
     "name=KernelName|Kernel_Name,start=BeginNs|Start_Timestamp:ns,end=EndNs|End_Timestamp:ns,"
     "engine?=queue-id",
     .is_concurrent = true},
    {"rocprof", "name=Name,time=TotalDurationNs:ns,calls=Calls", .is_concurrent = true},
    {0},
};
