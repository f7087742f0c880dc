#include "fed.h"

#include "linux/kernel.h"
#include "unit.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static char root[64];
static struct tare_kernel real;

int fed_setup(void **state)
{
    (void)state;
    snprintf(root, sizeof root, "/tmp/tare-fed-XXXXXX");
    real = tare_kernel;
    tare_kernel.root = mkdtemp(root);
    return tare_kernel.root ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int fed_teardown(void **state)
{
    (void)state;
    tare_kernel = real;
    return nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void fed_file(const char *path, const char *text)
{
    char full[256];
    snprintf(full, sizeof full, "%s%s", root, path);
    for (char *slash = full + strlen(root); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(full, 0755);
        *slash = '/';
    }
    FILE *file = fopen(full, "w");
    assert_non_null(file);
    fprintf(file, "%s\n", text);
    fclose(file);
}

void fed_hybrid(const char *core_cpus, const char *atom_cpus)
{
    fed_file(PMUS "cpu_core/type", "4");
    fed_file(PMUS "cpu_core/cpus", core_cpus);
    fed_file(PMUS "cpu_core/format/event", "config:0-7");
    fed_file(PMUS "cpu_atom/type", "10");
    fed_file(PMUS "cpu_atom/cpus", atom_cpus);
    fed_file(PMUS "cpu_atom/format/event", "config:0-7");
}

struct tare_events *parsed(const char *text)
{
    static struct tare_events events;
    events.count = 0;
    if (tare_events_parse(&events, text, TARE_PRIVILEGE_ALL) < 0)
        fail_msg("%s: %s", text, tare_last_error());
    return &events;
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text, part);
}
