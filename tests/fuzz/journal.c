/* A simulated thread's journal, after its header. The program under test can overwrite it. */
#include "linux/simulated/journal.h"
#include "simulate/replay.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define REHEARSAL TARE_JOURNAL_PREFIX "1.0"
#define JOURNAL TARE_JOURNAL_PREFIX "1.1"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void add_dumps(struct tare_dump_sums *sums, const char *trigger, int count)
{
    for (int i = 0; i < count; i++)
        tare_dump_sums_add(
            sums, &(struct tare_dump){
                      .thread = 1, .creator = "", .trigger = trigger, .totals = {{20 + i * i}}});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct tare_simulated_counters counters;
    tare_simulated_choose(&counters, &(struct tare_runner_options){.events = "instructions"});
    struct tare_dump_sums sums = {0};
    add_dumps(&sums, "Client Request: " REHEARSAL, TARE_REHEARSAL_DUMPS);
    add_dumps(&sums, "Client Request: " JOURNAL, 64);

    char folder[] = "/tmp/tare-fuzz-XXXXXX", path[64];
    snprintf(path, sizeof path, "%s/" JOURNAL, mkdtemp(folder));
    FILE *file = fopen(path, "we");
    struct tare_journal_header header = {.rehearsal = {REHEARSAL}};
    fwrite(&header, sizeof header, 1, file);
    fwrite(data, 1, size, file);
    fclose(file);

    struct tare_profile *profile = tare_profile_new();
    struct tare_scope *command = tare_scope_add(profile, NULL, TARE_KIND_COMMAND, "program");
    tare_simulated_fill(&counters, profile, command, &sums.totals);
    tare_replay_regions(folder, &sums, &counters, profile, command);
    tare_profile_free(profile);
    tare_dump_sums_clear(&sums);
    unlink(path);
    rmdir(folder);
    return 0;
}
