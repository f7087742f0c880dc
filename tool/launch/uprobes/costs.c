#include "launch/uprobes/costs.h"

#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

/* clang-format off */
/* A loop of three instructions around a call, and a function of known length for each start. */
#define FUNCTION(name, code) ".balign 16\n.globl " #name "\n.hidden " #name "\n" #name ": " code "\n"
#if defined(__aarch64__)
__asm__(".pushsection .text\n"
        FUNCTION(tare_call_often, "mov x9, x30\n1: blr x1\n subs x0, x0, #1\n b.ne 1b\n ret x9")
        FUNCTION(tare_stepped, "mov x10, x10\n ret")
        FUNCTION(tare_emulated, "adr x10, .\n mov x10, x10\n ret")
        FUNCTION(tare_branch, "b 1f\n1: ret")
        FUNCTION(tare_nop, "nop\n ret") ".popsection");
#elif defined(__x86_64__)
__asm__(".pushsection .text\n"
        FUNCTION(tare_call_often, "1: call *%rsi\n dec %rdi\n jnz 1b\n ret")
        FUNCTION(tare_stepped, "mov %eax, %eax\n ret")
        FUNCTION(tare_emulated, "push %rbx\n pop %rbx\n ret")
        FUNCTION(tare_branch, "jmp 1f\n1: ret")
        FUNCTION(tare_nop, "nop\n ret") ".popsection");
#else
#define NO_UPROBES
#endif

/* clang-format on */

#ifdef NO_UPROBES
int tare_uprobes_rehearse(const struct tare_hit_columns *columns, enum tare_start start,
                          struct tare_uprobe_costs *costs)
{
    (void)columns, (void)start, (void)costs;
    return -ENODEV;
}

int tare_uprobes_try(void)
{
    return -ENODEV;
}
#else
void tare_stepped(void), tare_emulated(void), tare_branch(void), tare_nop(void);
void tare_call_often(long times, void (*function)(void));

static const struct {
    void (*code)(void);
    int instructions;
} functions[TARE_STARTS] = {{tare_stepped, 2}, {tare_emulated, 3}, {tare_branch, 2}, {tare_nop, 2}};

enum { LOOP_INSTRUCTIONS = 3, CALLS = 101, BARE_CALLS = 20000, RING_BYTES = 1 << 18 };
static const char own_file[] = "/proc/self/exe";

static int to_offset(struct dl_phdr_info *program, size_t size, void *address)
{
    (void)size;
    uint64_t *place = address;
    for (const ElfW(Phdr) *segment = program->dlpi_phdr;
         segment < program->dlpi_phdr + program->dlpi_phnum; segment++) {
        uint64_t inside = *place - program->dlpi_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && inside < segment->p_filesz) {
            *place = segment->p_offset + inside;
            break;
        }
    }
    return 1;
}

static struct tare_probe_site site_of(enum tare_start start)
{
    struct tare_probe_site site = {.offset = (uintptr_t)functions[start].code};
    dl_iterate_phdr(to_offset, &site.offset);
    return site;
}

static int ascending(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

/* The median growth of a column from each `stride`th hit to the one `distance` after it. */
static int64_t usual_growth(const struct tare_hit *hits, int column, int stride, int distance)
{
    int64_t growth[CALLS];
    for (int i = 0; i < CALLS; i++, hits += stride)
        growth[i] = hits[distance].readings[column] - hits->readings[column];
    qsort(growth, CALLS, sizeof *growth, ascending);
    return growth[CALLS / 2];
}

static int add_probe_and_call(struct tare_hits *group, const struct tare_probe_site *site,
                              enum tare_start start, struct tare_hit *hits)
{
    int error = tare_hits_probe(group, own_file, site, group->probe_count == 1);
    if (!error)
        tare_call_often(CALLS + 1, functions[start].code);
    for (size_t i = 0; !error && i < (CALLS + 1) * group->probe_count; i++)
        error = tare_hits_next(group, &hits[i]) ? 0 : -EBUSY;
    return error;
}

/* One turn of the loop with no probes: the least of a few, since an interrupt can only add. */
static int measure_bare(const struct tare_hits *group, enum tare_start start, double *turn)
{
    int64_t before[TARE_MAX_COLUMNS], after[TARE_MAX_COLUMNS];
    for (int attempt = 0; attempt < 3; attempt++) {
        if (tare_hits_read(group, before) < 0)
            return -EBUSY;
        tare_call_often(BARE_CALLS, functions[start].code);
        if (tare_hits_read(group, after) < 0)
            return -EBUSY;
        for (int i = 0; i < group->columns; i++)
            turn[i] = fmin(attempt ? turn[i] : INFINITY,
                           round((double)(after[i] - before[i]) / BARE_CALLS));
    }
    return 0;
}

int tare_uprobes_rehearse(const struct tare_hit_columns *columns, enum tare_start start,
                          struct tare_uprobe_costs *costs)
{
    struct tare_probe_site site = site_of(start);
    struct tare_hits group;
    double turn[TARE_MAX_COLUMNS] = {0};
    int length = functions[start].instructions;
    struct tare_hit *hits = calloc((size_t)2 * (CALLS + 1), sizeof *hits);
    if (!hits)
        return -ENOMEM;
    int error = tare_hits_open(&group, gettid(), columns, RING_BYTES)
                    ?: measure_bare(&group, start, turn)
                    ?: add_probe_and_call(&group, &site, start, hits);
    for (int i = 0; !error && i < columns->count; i++)
        costs->entry[i] = usual_growth(hits, i, 1, 1) - (int64_t)turn[i];
    error = error ?: add_probe_and_call(&group, &site, start, hits);
    for (int i = 0; !error && i < columns->count; i++) {
        /* The function's share of a turn: exact for instructions, and so rounded, for branches. */
        double own = floor(turn[i] * length / (length + LOOP_INSTRUCTIONS) + 0.45);
        costs->call[i] = (struct tare_overhead){usual_growth(hits, i, 2, 1) - (int64_t)own,
                                                usual_growth(hits, i, 2, 2) - (int64_t)turn[i]};
    }
    costs->known = !error;
    tare_hits_close(&group);
    free(hits);
    return error;
}

int tare_uprobes_try(void)
{
    int fd = tare_uprobe_stopping(gettid(), own_file, site_of(TARE_START_NOP).offset);
    if (fd >= 0)
        close(fd);
    return fd < 0 ? fd : 0;
}
#endif
