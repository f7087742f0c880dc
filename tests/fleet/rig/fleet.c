/* fleet MACHINE [+LINE]... COMMAND...: runs a command on a model machine, with more lines for its
 * file, and leaves the true counts in truth.json. tests/fleet/README.md describes the files. */
#include "rig.h"

#include <err.h>
#include <fcntl.h>
#include <ftw.h>
#include <jansson.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define PMUS "/sys/bus/event_source/devices/"
#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

static json_t *rates, *metrics;

/* The PMU whose lines are being read. */
static struct pmu *pmu;
static char pmu_name[48];
static struct format {
    char name[16];
    uint64_t bits;
} formats[16];
static int format_count;

__attribute__((format(printf, 2, 3))) static void put(const char *text, const char *format, ...)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s", rig->root);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path + length, sizeof path - (size_t)length, format, arguments);
    va_end(arguments);
    for (char *slash = path + length; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0755);
    }
    FILE *file = fopen(path, "w");
    if (!file || fprintf(file, "%s\n", text) < 0 || fclose(file))
        err(125, "%s", path);
}

static char *word(char **rest)
{
    char *found = *rest + strspn(*rest, " \t"), *end = found + strcspn(found, " \t");
    *rest = end + strspn(end, " \t");
    *end = '\0';
    return found;
}

static uint64_t number(char **rest)
{
    return strtoull(word(rest), NULL, 0);
}

/* Of a list such as 0-3,33. */
static uint64_t mask_of(const char *list)
{
    uint64_t mask = 0;
    for (char *end; *list >= '0' && *list <= '9'; list = end + (*end == ',')) {
        long first = strtol(list, &end, 10), last = *end == '-' ? strtol(end + 1, &end, 10) : first;
        while (first <= last)
            mask |= 1ULL << first++;
    }
    return mask;
}

static int place_among(const char *name, const char *const *names, size_t count)
{
    while (count && strcmp(name, names[count - 1]) != 0)
        count--;
    return (int)count - 1;
}

static void map_if_generic(const char *name, int code)
{
    static const char *const hardware[] = {"cycles",
                                           "instructions",
                                           "cache-references",
                                           "cache-misses",
                                           "branches",
                                           "branch-misses",
                                           "bus-cycles",
                                           "stalled-cycles-frontend",
                                           "stalled-cycles-backend",
                                           "ref-cycles"};
    static const char *const loads[] = {"L1-dcache-loads", "L1-icache-loads", "LLC-loads",
                                        "dTLB-loads",      "iTLB-loads",      "branch-loads"};
    static const char *const misses[] = {"L1-dcache-load-misses", "L1-icache-load-misses",
                                         "LLC-load-misses",       "dTLB-load-misses",
                                         "iTLB-load-misses",      "branch-load-misses"};
    struct generic *next = &pmu->generics[pmu->generic_count];
    int place;
    if ((place = place_among(name, hardware, COUNT_OF(hardware))) >= 0)
        *next = (struct generic){PERF_TYPE_HARDWARE, (uint32_t)place, code};
    else if ((place = place_among(name, loads, COUNT_OF(loads))) >= 0)
        *next = (struct generic){PERF_TYPE_HW_CACHE, (uint32_t)place, code};
    else if ((place = place_among(name, misses, COUNT_OF(misses))) >= 0)
        *next = (struct generic){PERF_TYPE_HW_CACHE, (uint32_t)place | 1 << 16, code};
    pmu->generic_count += place >= 0;
}

static void put_alias(const char *name, uint64_t config)
{
    char terms[200] = "";
    FOR_EACH (format, formats, format_count) {
        uint64_t value = 0;
        for (int bit = 63; bit >= 0; bit--)
            value = format->bits >> bit & 1 ? value << 1 | (config >> bit & 1) : value;
        if (value || format == formats)
            snprintf(terms + strlen(terms), 40, ",%.15s=0x%02lx", format->name, value);
    }
    put(terms + 1, PMUS "%s/events/%s", pmu_name, name);
}

/* A list, "any" for the general ones, or both as "any+33". */
static uint64_t counters_of(const char *text)
{
    return strncmp(text, "any", 3) ? mask_of(text)
                                   : pmu->unknown.counters | mask_of(text + strspn(text, "any+"));
}

/* A later line for the same config replaces the earlier one's rate and counters. */
static void read_event(char *rest)
{
    struct code code = {.config = number(&rest)};
    code.rate = (int)number(&rest);
    code.counters = counters_of(word(&rest));
    int place = 0;
    while (place < pmu->code_count && pmu->codes[place].config != code.config)
        place++;
    pmu->code_count += place == pmu->code_count;
    pmu->codes[place] = code;
    for (const char *name; *(name = word(&rest));) {
        if (*name == '/')
            put_alias(++name, code.config);
        else
            map_if_generic(name, place);
        json_object_set_new(rates, name, json_integer(code.rate));
    }
}

static void begin_pmu(char *rest, bool socket)
{
    pmu = &rig->pmus[rig->pmu_count++];
    format_count = 0;
    snprintf(pmu_name, sizeof pmu_name, "%s", word(&rest));
    const char *type = word(&rest), *cpus = word(&rest);
    *pmu = (struct pmu){.type = (uint32_t)strtoul(type, NULL, 0), socket, mask_of(cpus)};
    pmu->unknown.counters = socket ? 1 : mask_of(word(&rest));
    put(type, PMUS "%s/type", pmu_name);
    put("4", PMUS "%s/perf_event_mux_interval_ms", pmu_name); /* libpfm4 knows a PMU by it */
    if (strcmp(pmu_name, "cpu") != 0)
        put(pmu->cpus ? cpus : "", PMUS "%s/%s", pmu_name, socket ? "cpumask" : "cpus");
}

static void read_file(const char *name);

static void read_line(char *rest)
{
    static const char *const quirks[] = {"hypervisor",       "user-reads", "slow-user-reads",
                                         "no-extended-type", "no-exclude", "needs-exclude-guest",
                                         "unprivileged",     "no-width"};
    rest[strcspn(rest, "#\n")] = '\0';
    for (char *end = rest + strlen(rest); end > rest && end[-1] == ' ';)
        *--end = '\0';
    const char *key = word(&rest);
    int quirk = place_among(key, quirks, COUNT_OF(quirks));
    if (quirk >= 0) {
        rig->quirks |= 1U << quirk;
    } else if (!strcmp(key, "include")) {
        read_file(rest);
    } else if (!strcmp(key, "cpuid")) {
        snprintf(rig->maker, sizeof rig->maker, "%s", word(&rest));
        rig->signature = (unsigned)number(&rest);
        strncpy(rig->brand, rest, sizeof rig->brand - 1);
    } else if (!strcmp(key, "cpus")) {
        rig->cpu_count = __builtin_popcountll(mask_of(rest));
        put(rest, "/sys/devices/system/cpu/online");
    } else if (!strcmp(key, "file")) {
        const char *path = word(&rest);
        if (*path == '/')
            put(rest, "%s", path);
        else
            put(rest, PMUS "%s/%s", pmu_name, path);
    } else if (!strcmp(key, "metric") || !strcmp(key, "rate")) {
        const char *name = word(&rest);
        json_object_set_new(*key == 'm' ? metrics : rates, name, json_real(strtod(rest, NULL)));
    } else if (!strcmp(key, "pmu") || !strcmp(key, "socket")) {
        begin_pmu(rest, *key == 's');
    } else if (pmu && !strcmp(key, "format")) {
        struct format *format = &formats[format_count++];
        snprintf(format->name, sizeof format->name, "%s", word(&rest));
        format->bits = mask_of(rest + strlen("config:"));
        put(rest, PMUS "%s/format/%s", pmu_name, format->name);
    } else if (pmu && !strcmp(key, "event")) {
        read_event(rest);
    } else if (pmu && !strcmp(key, "unknown")) {
        pmu->unknown.rate = (int)number(&rest);
    } else if (pmu && !strcmp(key, "held")) {
        pmu->held[pmu->held_count++] = counters_of(rest);
    } else if (*key) {
        errx(125, "cannot use a line that starts with '%s'", key);
    }
}

static void read_file(const char *name)
{
    char path[PATH_MAX], line[256];
    snprintf(path, sizeof path, "%s/%s", FLEET_MACHINES, name);
    FILE *file = fopen(path, "r");
    if (!file)
        err(125, "%s", path);
    while (fgets(line, sizeof line, file))
        read_line(line);
    fclose(file);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_root(void)
{
    nftw(rig->root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void make_state(void)
{
    char root[] = "/tmp/tare-fleet-XXXXXX", path[64];
    snprintf(path, sizeof path, "%s/state", mkdtemp(root) ? root : "/dev/null");
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0 || ftruncate(fd, sizeof *rig) < 0 ||
        mmap(rig, sizeof *rig, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED_NOREPLACE, fd, 0) !=
            rig)
        err(125, "%s", path);
    memcpy(rig->root, root, sizeof root);
    atexit(remove_root);
    pthread_mutexattr_t shared;
    pthread_mutexattr_init(&shared);
    pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&shared, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&rig->lock, &shared);
    setenv("FLEET_STATE", path, 1);
}

static void read_cpuid_sites(void)
{
    FILE *list = fopen(FLEET_CPUID_SITES, "re");
    if (!list)
        err(125, FLEET_CPUID_SITES);
    for (char line[PATH_MAX], *path; fgets(line, sizeof line, list);) {
        struct stat file;
        line[strcspn(line, "\n")] = 0;
        uintptr_t address = strtoul(line, &path, 16);
        if (rig->cpuid_count == MOST_CPUIDS || stat(path + strspn(path, ": "), &file) < 0)
            errx(125, "%s: cannot use %s", FLEET_CPUID_SITES, line);
        rig->cpuids[rig->cpuid_count++] = (struct cpuid_site){file.st_dev, file.st_ino, address};
    }
    fclose(list);
}

/* AddressSanitizer wants to be the first library, but does not need to be. */
static void run(char **command)
{
    char options[1024];
    snprintf(options, sizeof options, "verify_asan_link_order=0:handle_segv=0:%s",
             getenv("ASAN_OPTIONS") ?: "");
    setenv("ASAN_OPTIONS", options, 1);
    setenv("LD_PRELOAD", FLEET_LIBRARY, 1);
    rig->first = getpid();
    execvp(*command, command);
    warn("%s", *command);
    _exit(127);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(125, "usage: fleet MACHINE [+LINE]... COMMAND...");
    make_state();
    read_cpuid_sites();
    rates = json_object();
    metrics = json_object();
    put("2", "/proc/sys/kernel/perf_event_paranoid");
    read_file(argv[1]);
    pmu = rig->pmus;
    for (argv += 2; *argv && **argv == '+'; argv++)
        read_line(*argv + 1);

    int status = 0;
    if (!*argv)
        errx(2, "no command follows the settings");
    if (fork() == 0)
        run(argv);
    wait(&status);
    json_t *truth = json_pack("{sI sI sI so so}", "user", (json_int_t)rig->rounds[USER], "kernel",
                              (json_int_t)rig->rounds[KERNEL], "rdpmcs", (json_int_t)rig->rdpmcs,
                              "rates", rates, "metrics", metrics);
    json_dump_file(truth, "truth.json", 0);
    json_decref(truth);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
