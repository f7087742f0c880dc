/* Writes the benchmark's inputs on stdout.
 *
 *     device_inputs records COUNT PER_LAYER    CSV, shuffled, with every other layer fused in three
 *     device_inputs trace MEGABYTES            a trace shaped like PyTorch's, with GPU kernels */
#include "core/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int write_records(int count, int per_layer)
{
    static const char *const kinds[] = {"LOAD,nna-dma-in", "CONV,nna", "STORE,nna-dma-out",
                                        "LOAD,dsp-dma-in", "POOL,dsp", "STORE,dsp-dma-out"};
    int *order = calloc(count, sizeof *order);
    if (!order)
        return 1;
    uint64_t seed = 1;
    tare_random_order(&seed, order, count);
    puts("name,engine,start_cycles,end_cycles,dram_read_bytes,dram_write_bytes,sram_read_bytes,"
         "sram_write_bytes,layers");
    for (int i = 0; i < count; i++) {
        int place = order[i], layer = place / per_layer;
        int64_t start = INT64_C(100) * place, end = start + tare_random_below(&seed, 400);
        unsigned bytes = tare_random_below(&seed, 8192);
        unsigned in = place % 3 == 0 ? bytes : 0, out = place % 3 == 2 ? bytes : 0;
        printf("%s,%" PRId64 ",%" PRId64 ",%u,%u,%u,%u,conv%d", kinds[place % 6], start, end, in,
               out, out, in, layer);
        if (layer % 2)
            printf("|bn%d|relu%d", layer, layer);
        putchar('\n');
    }
    free(order);
    return 0;
}

static int write_operator(int64_t id)
{
    int64_t time = INT64_C(1700000000000000) + 100 * id;
    int kind = (int)(id % 200), size = 0;
    if (id % 1000 == 0)
        size +=
            printf("{\"ph\": \"X\", \"cat\": \"user_annotation\", \"name\": \"ProfilerStep#%" PRId64
                   "\", \"pid\": 4242, \"tid\": 4242, \"ts\": %" PRId64 ", \"dur\": 100000},\n",
                   id / 1000, time);
    for (int depth = 0; depth < 2; depth++)
        size += printf(
            "{\"ph\": \"X\", \"cat\": \"cpu_op\", \"name\": \"aten::op%d_%d\", \"pid\": 4242, "
            "\"tid\": 4242, \"ts\": %" PRId64 ".125, \"dur\": %d.5, \"args\": {\"External "
            "id\": %" PRId64 ", \"Input Dims\": [[32, 64, 56, 56], [64]]}},\n",
            kind, depth, time + 10 * depth, 90 - 30 * depth, 2 * id + depth);
    size += printf(
        "{\"ph\": \"X\", \"cat\": \"cuda_runtime\", \"name\": \"cudaLaunchKernel\", \"pid\": "
        "4242, \"tid\": 4242, \"ts\": %" PRId64 ", \"dur\": 8, \"args\": {\"cbid\": 211, "
        "\"correlation\": %" PRId64 "}},\n",
        time + 20, id);
    return size +
           printf("{\"ph\": \"X\", \"cat\": \"kernel\", \"name\": \"void elementwise_kernel<128, "
                  "%d>(int, float*, float const*)\", \"pid\": 0, \"tid\": 7, \"ts\": %" PRId64
                  ", \"dur\": 75.25, \"args\": {\"stream\": 7, \"correlation\": %" PRId64
                  ", \"grid\": [784, 1, 1], \"block\": [128, 1, 1]}},\n",
                  kind, time + 40, id);
}

static int write_trace(int megabytes)
{
    puts("{\"traceEvents\": [");
    for (int64_t id = 0, size = 0; size < INT64_C(1000000) * megabytes && !ferror(stdout); id++)
        size += write_operator(id);
    puts("{\"ph\": \"i\", \"name\": \"end\"}]}");
    return 0;
}

int main(int argc, char **argv)
{
    int first = argc > 2 ? atoi(argv[2]) : 0, second = argc > 3 ? atoi(argv[3]) : 0;
    if (first > 0 && second > 0 && !strcmp(argv[1], "records"))
        return write_records(first, second);
    if (first > 0 && !strcmp(argv[1], "trace"))
        return write_trace(first);
    fputs("usage: device_inputs records COUNT PER_LAYER | trace MEGABYTES\n", stderr);
    return 2;
}
