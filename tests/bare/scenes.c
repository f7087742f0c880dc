/* The firmware library on this machine, under the sanitizers, with counters that move only when the
 * program says so. The first is 16 bits wide, and each read of it takes 7. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tare.h>
#include <tare/compat/perf.h>

const struct tare_bare_counter tare_bare_counters[] = {{"cycles", "cycles", 16},
                                                       {"bus-bytes", "bytes", 64}};
static uint64_t counts[2], read_cost = 7;

uint64_t tare_bare_read(unsigned counter)
{
    return counter ? counts[1] : (counts[0] += read_cost) & 0xffff;
}

static void put(char character)
{
    putchar(character);
}

/* The tick stands for a timer interrupt, and is part of the work. */
static void work(uint64_t cycles)
{
    counts[1] += 2 * cycles;
    for (; cycles > 60000; cycles -= 60000) {
        counts[0] += 60000 - read_cost;
        tare_bare_tick();
    }
    counts[0] += cycles;
}

static void spread(void)
{
    for (int run = 0; run < 2; run++) {
        tare_bare_start("spread");
        work(500);
        for (int i = 1 + 50 * run; i <= 50 * (run + 1); i++) {
            TARE_SCOPE("outer");
            work(i);
            for (int j = 0; j < i % 4; j++) {
                TARE_BEGIN("inner");
                work(0);
                TARE_END("inner");
            }
        }
        if (run == 0)
            tare_bare_report(put);
    }
}

static void many_bins(void)
{
    for (uint64_t i = 0; i < 400; i++) {
        TARE_SCOPE("wide");
        work(i * i);
    }
}

static void descend(int depth)
{
    TARE_SCOPE("descend");
    work(10);
    if (depth > 1)
        descend(depth - 1);
}

static void full(void)
{
    descend(30);
    for (int i = 0; i < 40; i++) {
        char name[16];
        snprintf(name, sizeof name, "name %d", i);
        TARE_SCOPE_REGION(TARE_REGION(name));
        work(100);
    }
    for (int i = 0; i < 10; i++)
        tare_bare_layer_end(tare_bare_layer_begin("ADD"));
}

static void unbalanced(void)
{
    TARE_END("stray");
    TARE_BEGIN("outer");
    TARE_BEGIN("forgotten");
    work(300);
    TARE_END("outer");
    tare_bare_layer_begin("UNFINISHED");
    tare_bare_layer_end(12345);
    TARE_BEGIN("still open");
}

static void names(void)
{
    TARE_SCOPE("50% of *all* @tare1 \033[31m caf\xc3\xa9\n");
    TARE_SCOPE("");
    work(1000);
}

static void infer(void)
{
    uint32_t layer = tare_bare_layer_begin("CONV_2D");
    for (int i = 0; i < 3; i++) {
        TARE_SCOPE("row");
        work(1000);
    }
    tare_bare_layer_end(layer);
}

static void switched(void)
{
    tare_bare_start("model");
    infer();
    tare_bare_report(put);
    tare_bare_enable_regions(false);
    infer();
    tare_bare_report(put);
    tare_bare_enable_layers(false);
    tare_bare_start("halfway");
    TARE_BEGIN("begun off");
    tare_bare_enable_regions(true);
    TARE_END("begun off");
    TARE_BEGIN("ended off");
    tare_bare_enable_regions(false);
    infer();
    TARE_END("ended off");
}

static void stuck(void)
{
    read_cost = 0;
    TARE_SCOPE("copy");
    counts[1] += 64;
}

static void count_on(int counter, int starts, uint64_t cycles)
{
    while (starts--) {
        perf_enable_counter(counter);
        work(cycles);
        perf_disable_counter(counter);
    }
}

static void playground(void)
{
    perf_set_counter(5, 77);
    count_on(0, 1, 9999);
    count_on(1, 100000, 0);
    count_on(2, 4, 2500);
    count_on(3, 2, 2500000000);
    perf_enable_counter(4);
    count_on(63, 3, 3333333);
    perf_disable_counter(4);
    count_on(64, 1, 5);
    count_on(-1, 1, 5);
    perf_print_all_counters();
    printf("%u %u %u %u\n", perf_get_counter(3), perf_get_start_count(1), perf_get_counter(99),
           perf_get_counter_enable(4));
    exit(0);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"spread", spread},         {"many-bins", many_bins},  {"full", full},
                  {"unbalanced", unbalanced}, {"names", names},          {"switched", switched},
                  {"stuck", stuck},           {"playground", playground}};
    for (size_t i = 0; argc == 2 && i < sizeof scenes / sizeof scenes[0]; i++) {
        if (strcmp(argv[1], scenes[i].name) == 0) {
            scenes[i].play();
            tare_bare_report(put);
            return 0;
        }
    }
    return 2;
}
