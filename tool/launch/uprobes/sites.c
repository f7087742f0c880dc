#include "launch/uprobes/sites.h"

#include "base/array.h"
#include "elf/binary.h"

#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#if defined(__aarch64__)
enum { MACHINE = EM_AARCH64 };

static enum tare_start start_of(const unsigned char *code)
{
    uint32_t word;
    memcpy(&word, code, sizeof word);
    if (word == 0xd503201f)
        return TARE_START_NOP;
    if ((word & 0x1f000000) == 0x10000000 || (word & 0x3b000000) == 0x18000000)
        return TARE_START_EMULATED; /* adr, adrp, or a literal's load */
    bool is_system = (word & 0xfe000000) == 0xd4000000;
    return (word & 0x1c000000) == 0x14000000 && !is_system ? TARE_START_BRANCH : TARE_START_STEPPED;
}
#else
enum { MACHINE = EM_X86_64 };

static enum tare_start start_of(const unsigned char *code)
{
    if (code[0] == 0x90)
        return TARE_START_NOP;
    if ((code[code[0] == 0x41] & 0xf8) == 0x50)
        return TARE_START_EMULATED; /* push */
    return code[0] == 0xe8 || code[0] == 0xe9 || code[0] == 0xeb ? TARE_START_BRANCH
                                                                 : TARE_START_STEPPED;
}
#endif

/* The compiler's copies of a whole function. A ".cold" or ".part" is only a piece of one. */
static size_t length_without_suffix(const char *symbol)
{
    size_t length = strcspn(symbol, ".@");
    return strstr(symbol, ".cold") || strstr(symbol, ".part") ? strlen(symbol) : length;
}

static const char *past(const char *at, const char brackets[2])
{
    for (int depth = 0; *at && (depth || *at == brackets[0]); at++)
        depth += (*at == brackets[0]) - (*at == brackets[1]);
    return at;
}

/* A C++ name may leave out the return type, ABI tags, template arguments and parameters. */
static bool is_demangled_as(const char *text, const char *name)
{
    for (const char *at = text;; at++) {
        if (!strncmp(at, name, strlen(name))) {
            const char *rest = past(past(past(at + strlen(name), "[]"), "<>"), "()");
            if (!*rest || (rest[-1] == ')' && *rest == ' ' && !strstr(rest, "::")))
                return true;
        }
        while (*at && *at != ' ' && *at != '(')
            at = *at == '<' ? past(at, "<>") : at + 1;
        if (*at != ' ')
            return false;
    }
}

static bool is_named(const char *symbol, const char *name)
{
    size_t length = length_without_suffix(symbol);
    if (!strcmp(symbol, name) || (!strncmp(symbol, name, length) && !name[length]))
        return true;
    /* Demangling is slow, and the first identifier stands in the symbol as it is. */
    char word[32];
    const char *first = strncmp(name, "std::", 5) ? name : name + 5;
    snprintf(word, sizeof word, "%.*s", (int)strcspn(first, ":<( "), first);
    if (strncmp(symbol, "_Z", 2) != 0 || (!strstr(symbol, word) && !strstr(name, "operator")))
        return false;
    char *whole = strndup(symbol, length), *text = whole ? tare_demangle(whole) : NULL;
    bool named = text && is_demangled_as(text, name);
    free(text);
    free(whole);
    return named;
}

struct search {
    struct tare_sites *sites;
    struct tare_probed_file *file;
    Elf *elf;
    bool is_go;
};

static const char *add_site(const struct search *search, int function, const GElf_Sym *symbol)
{
    struct tare_probed_file *file = search->file;
    if (GELF_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
        return "it is chosen at load time, as memcpy is; name a caller";
    if (search->is_go)
        return "it is in a Go program, whose moving stacks a return probe would break";
    size_t size;
    const unsigned char *bytes = (unsigned char *)elf_rawfile(search->elf, &size);
    GElf_Shdr section;
    if (!gelf_getshdr(elf_getscn(search->elf, symbol->st_shndx), &section) ||
        section.sh_type != SHT_PROGBITS || symbol->st_value - section.sh_addr >= section.sh_size)
        return "its symbol leads to no code";
    uint64_t offset = section.sh_offset + symbol->st_value - section.sh_addr;
    if (!bytes || offset >= size || size - offset < 4)
        return "its file is damaged";
    for (size_t i = 0; i < file->site_count; i++)
        if (file->sites[i].offset == offset)
            return file->sites[i].function == function ? NULL
                                                       : "it is the same code as another of them";
    struct tare_probe_site site = {function, offset, start_of(bytes + offset)};
    return TARE_APPEND(file->sites, file->site_count, site) < 0 ? "memory ran out" : NULL;
}

static void search_table(const struct search *search, Elf_Scn *table, const GElf_Shdr *header)
{
    struct tare_sites *sites = search->sites;
    Elf_Data *data = elf_getdata(table, NULL);
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        int type = GELF_ST_TYPE(symbol.st_info);
        const char *text = elf_strptr(search->elf, header->sh_link, symbol.st_name);
        if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF || !text)
            continue;
        if (!strcmp(text, "_dl_debug_state"))
            add_site(search, TARE_LOADER_HOOK, &symbol);
        for (size_t name = 0; name < sites->name_count; name++) {
            if (!is_named(text, sites->names[name]))
                continue;
            const char *obstacle = add_site(search, (int)name, &symbol);
            sites->found[name] |= !obstacle;
            sites->obstacles[name] = obstacle ?: sites->obstacles[name];
        }
    }
}

static void search_file(struct tare_sites *sites, struct tare_probed_file *file, int fd)
{
    elf_version(EV_CURRENT);
    struct search search = {sites, file, elf_begin(fd, ELF_C_READ_MMAP, NULL), false};
    GElf_Ehdr elf;
    GElf_Shdr header;
    bool suits = search.elf && gelf_getehdr(search.elf, &elf) && elf.e_machine == MACHINE &&
                 elf.e_ident[EI_CLASS] == ELFCLASS64;
    for (Elf_Scn *section = NULL; suits && (section = elf_nextscn(search.elf, section));)
        if (gelf_getshdr(section, &header))
            search.is_go |= !strcmp(elf_strptr(search.elf, elf.e_shstrndx, header.sh_name) ?: "",
                                    ".go.buildinfo");
    for (Elf_Scn *section = NULL; suits && (section = elf_nextscn(search.elf, section));)
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
            search_table(&search, section, &header);
    elf_end(search.elf);
}

static const struct tare_probed_file *file_at(struct tare_sites *sites, const char *path)
{
    struct stat status;
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return NULL;
    struct tare_probed_file *file = sites->files;
    while (file && (file->device != status.st_dev || file->inode != status.st_ino ||
                    memcmp(&file->changed, &status.st_ctim, sizeof file->changed) != 0))
        file = file->next;
    int fd = file ? -1 : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return file;
    if ((file = malloc(sizeof *file))) {
        *file = (struct tare_probed_file){sites->files, status.st_ctim, status.st_dev,
                                          .inode = status.st_ino};
        search_file(sites, sites->files = file, fd);
    }
    close(fd);
    return file;
}

void tare_sites_visit(struct tare_sites *sites, pid_t tid,
                      void (*visit)(void *context, const char *path,
                                    const struct tare_probe_site *site),
                      void *context)
{
    char path[PATH_MAX + 32], *line = NULL;
    snprintf(path, sizeof path, "/proc/%d/maps", tid);
    FILE *maps = fopen(path, "re");
    for (size_t room = 0; maps && getline(&line, &room, maps) > 0;) {
        const char *name = strchr(line, '/');
        if (!name || line[strcspn(line, " ") + 3] != 'x')
            continue;
        snprintf(path, sizeof path, "/proc/%d/root%.*s", tid, (int)strcspn(name, "\n"), name);
        const struct tare_probed_file *file = file_at(sites, path);
        for (size_t i = 0; file && i < file->site_count; i++)
            visit(context, path, &file->sites[i]);
    }
    free(line);
    if (maps)
        fclose(maps);
}

void tare_sites_forget(struct tare_sites *sites)
{
    for (struct tare_probed_file *file; (file = sites->files); free(file)) {
        sites->files = file->next;
        free(file->sites);
    }
}
