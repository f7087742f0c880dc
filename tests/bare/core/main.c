/* rv32_core [OPTION...] FILE.elf: runs it. The UART goes to stdout, and the truth to stderr as
 * JSON, for the whole run and for each function without those it calls. */
#include "core.h"

#include <fcntl.h>
#include <gelf.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: rv32_core [--icache BYTES] [--dcache BYTES] [--line BYTES] [--imiss CYCLES]\n"
    "    [--dmiss CYCLES] [--jump CYCLES] [--write CYCLES] [--counters cfu|standard|esp32c3]\n"
    "    FILE.elf\n"
    "Sizes are powers of two. A cache of 0 bytes never misses.\n";

static struct core core = {
    .timing = {.line_bytes = 32, .jump = 2, .code = {4096, 30}, .data = {4096, 30}}};
static struct counts counts_at[MEMORY_BYTES / 2];

static bool choose_counters(const char *name)
{
    static const char *const names[] = {
        [COUNTERS_CFU] = "cfu", [COUNTERS_STANDARD] = "standard", [COUNTERS_ESP32C3] = "esp32c3"};
    for (core.counters = COUNTERS_CFU; core.counters <= COUNTERS_ESP32C3; core.counters++)
        if (strcmp(name, names[core.counters]) == 0)
            return true;
    return false;
}

static bool is_cache_size(uint32_t bytes)
{
    return !bytes || (__builtin_popcount(bytes) == 1 && bytes >= core.timing.line_bytes);
}

static bool read_options(int count, char **arguments)
{
    struct timing *timing = &core.timing;
    static const struct option options[] = {
        {"icache", 1, NULL, 0}, {"dcache", 1, NULL, 0},     {"line", 1, NULL, 0},
        {"imiss", 1, NULL, 0},  {"dmiss", 1, NULL, 0},      {"jump", 1, NULL, 0},
        {"write", 1, NULL, 0},  {"counters", 1, NULL, 'c'}, {0}};
    uint32_t *numbers[] = {&timing->code.bytes, &timing->data.bytes, &timing->line_bytes,
                           &timing->code.miss,  &timing->data.miss,  &timing->jump,
                           &timing->write};
    for (int kind, index; (kind = getopt_long(count, arguments, "", options, &index)) != -1;) {
        char *end = NULL;
        if (kind == 0)
            *numbers[index] = (uint32_t)strtoul(optarg, &end, 0);
        if (end ? *end != '\0' : kind != 'c' || !choose_counters(optarg))
            return false;
    }
    return optind == count - 1 && __builtin_popcount(timing->line_bytes) == 1 &&
           is_cache_size(timing->code.bytes) && is_cache_size(timing->data.bytes);
}

static bool fits(uint64_t address, uint64_t bytes)
{
    return address >= MEMORY_START && address - MEMORY_START + bytes <= MEMORY_BYTES;
}

static bool load(Elf *elf)
{
    GElf_Ehdr header;
    GElf_Phdr segment;
    size_t size;
    const char *file = elf_rawfile(elf, &size);
    if (!gelf_getehdr(elf, &header) || header.e_machine != EM_RISCV ||
        gelf_getclass(elf) != ELFCLASS32)
        return false;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD || !segment.p_filesz)
            continue;
        if (!fits(segment.p_paddr, segment.p_filesz) || segment.p_offset + segment.p_filesz > size)
            return false;
        memcpy(core.memory + (segment.p_paddr - MEMORY_START), file + segment.p_offset,
               segment.p_filesz);
    }
    return core_reset(&core, (uint32_t)header.e_entry);
}

static void add(struct counts *sum, const struct counts *to, const struct counts *from)
{
    sum->cycles += to->cycles - from->cycles;
    sum->instructions += to->instructions - from->instructions;
    sum->code_misses += to->code_misses - from->code_misses;
    sum->data_misses += to->data_misses - from->data_misses;
}

static void print_counts(const struct counts *counts)
{
    fprintf(stderr,
            "\"cycles\": %" PRIu64 ", \"instructions\": %" PRIu64 ", \"icache_misses\": %" PRIu64
            ", \"dcache_misses\": %" PRIu64,
            counts->cycles, counts->instructions, counts->code_misses, counts->data_misses);
}

static void print_functions(Elf *elf, Elf_Scn *section, size_t names)
{
    const char *separator = "";
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || !fits(symbol.st_value, symbol.st_size))
            continue;
        struct counts sum = {0}, none = {0};
        for (size_t offset = 0; offset < symbol.st_size; offset += 2)
            add(&sum, &counts_at[(symbol.st_value - MEMORY_START + offset) / 2], &none);
        if (!sum.cycles)
            continue;
        fprintf(stderr, "%s\n  \"%s\": {", separator, elf_strptr(elf, names, symbol.st_name));
        print_counts(&sum);
        fputc('}', stderr);
        separator = ",";
    }
}

static void print_truth(Elf *elf)
{
    GElf_Shdr header;
    fputc('{', stderr);
    print_counts(&core.counts);
    fputs(", \"functions\": {", stderr);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
            print_functions(elf, section, header.sh_link);
    fputs("}}\n", stderr);
}

int main(int count, char **arguments)
{
    if (!read_options(count, arguments)) {
        fputs(usage, stderr);
        return 2;
    }
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(open(arguments[optind], O_RDONLY), ELF_C_READ_MMAP, NULL);
    if (!elf || !load(elf)) {
        fprintf(stderr, "core: %s is no RV32 image for this memory\n", arguments[optind]);
        return 2;
    }
    while (!core.has_exited) {
        struct counts before = core.counts;
        uint32_t pc = core.pc;
        core_step(&core);
        if (fits(pc, 2))
            add(&counts_at[(pc - MEMORY_START) / 2], &core.counts, &before);
    }
    print_truth(elf);
    elf_end(elf);
    return core.status;
}
