/* A model of a small NPU, which reports its records through tare/device.h.
 *
 *     npu [--serial] [FILE]        a table on stdout, or FILE in the format of its extension
 *
 * Each layer is cut into tiles. One DMA engine loads a tile, the MAC array or the DSP computes it,
 * and another DMA engine stores it. With two SRAM buffers the next tile loads while this one
 * computes; --serial has one buffer. Save both as JSON and see the difference with tare diff. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <tare/device.h>
#include <tare/profile.h>

enum { DRAM_BYTES_PER_CYCLE = 8, BOOT_CYCLES = 300, INTERRUPT_CYCLES = 200 };

struct engine {
    const char *name;
    enum tare_work work;
    int64_t free_at;
};

struct npu {
    struct tare_device *device;
    struct engine load, store, mac, dsp;
    int buffers;
    int64_t sequence;
    int error;
};

/* Layers that the compiler fused run as one instruction. Weights say who does how much of it. */
struct step {
    const char *instruction, *layers[3];
    uint64_t weights[3];
    size_t layer_count;
    bool on_dsp;
    int tiles;
    int64_t bytes_in, cycles, bytes_out; /* of one tile */
};

static const struct step network[] = {
    {"CONV", {"conv1", "bn1", "relu1"}, {8, 1, 1}, 3, false, 4, 4096, 1500, 2048},
    {"DWCONV", {"depthwise2"}, {1}, 1, false, 4, 4096, 200, 4096},
    {"CONV", {"conv3"}, {1}, 1, false, 4, 6144, 1800, 1024},
    {"POOL", {"pool4"}, {1}, 1, true, 2, 2048, 400, 256},
    {"MATMUL", {"dense5"}, {1}, 1, false, 4, 12288, 300, 64},
    {"SOFTMAX", {"softmax6"}, {1}, 1, true, 1, 256, 700, 256},
};

static int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* Runs a record once its input is ready and its engine is free. Gives its end. */
static int64_t issue(struct npu *npu, struct engine *engine, struct tare_record record,
                     int64_t ready, int64_t cycles)
{
    record.size = sizeof record;
    record.engine = engine->name;
    record.work = engine->work;
    record.sequence = ++npu->sequence;
    record.start = later(ready, engine->free_at);
    record.end = engine->free_at = record.start + cycles;
    if (!npu->error)
        npu->error = tare_device_add(npu->device, &record);
    return record.end;
}

static int64_t run_step(struct npu *npu, const struct step *step, int64_t ready)
{
    struct tare_record load = {
        .layers = step->layers, .weights = step->weights, .layer_count = step->layer_count};
    struct tare_record compute = load, store = load;
    load.name = "LOAD";
    load.dram_read_bytes = load.sram_write_bytes = step->bytes_in;
    compute.name = step->instruction;
    store.name = "STORE";
    store.sram_read_bytes = store.dram_write_bytes = step->bytes_out;

    int64_t buffer_free_at[2] = {ready, ready}, stored = ready;
    for (int tile = 0; tile < step->tiles; tile++) {
        int64_t *free_at = &buffer_free_at[tile % npu->buffers];
        int64_t loaded =
            issue(npu, &npu->load, load, *free_at, step->bytes_in / DRAM_BYTES_PER_CYCLE);
        *free_at = issue(npu, step->on_dsp ? &npu->dsp : &npu->mac, compute, loaded, step->cycles);
        stored = issue(npu, &npu->store, store, *free_at, step->bytes_out / DRAM_BYTES_PER_CYCLE);
    }
    return stored;
}

/* Gives the run's length, as the device's own cycle counter would. */
static int64_t run_network(struct npu *npu)
{
    struct tare_record boot = {.name = "LOAD_PROGRAM", .dram_read_bytes = 2400}; /* of no layer */
    int64_t now = issue(npu, &npu->load, boot, 0, BOOT_CYCLES);
    for (size_t i = 0; i < sizeof network / sizeof *network; i++)
        now = run_step(npu, &network[i], now);
    return now + INTERRUPT_CYCLES;
}

int main(int argc, char **argv)
{
    bool serial = argc > 1 && strcmp(argv[1], "--serial") == 0;
    const char *path = argv[1 + serial];
    if (argc > 2 + serial || (path && *path == '-')) {
        fputs("usage: npu [--serial] [FILE]\n", stderr);
        return 2;
    }
    struct npu npu = {.load = {"dma-in", TARE_WORK_TRANSFER, 0},
                      .store = {"dma-out", TARE_WORK_TRANSFER, 0},
                      .mac = {"mac", TARE_WORK_COMPUTE, 0},
                      .dsp = {"dsp", TARE_WORK_COMPUTE, 0},
                      .buffers = serial ? 1 : 2};
    npu.error = tare_device_new(&npu.device);
    struct tare_fold_options options = {.size = sizeof options,
                                        .name = "npu",
                                        .total_cycles = run_network(&npu),
                                        .clock_hz = 800e6};

    struct tare_profile *profile = NULL;
    int error = npu.error ? npu.error : tare_device_fold(npu.device, &options, &profile);
    if (!error)
        error = path ? tare_profile_save(profile, path, NULL)
                     : tare_profile_print(profile, stdout, "text");
    if (error)
        fprintf(stderr, "npu: %s\n", tare_last_error());
    tare_profile_free(profile);
    tare_device_free(npu.device);
    return error ? 1 : 0;
}
