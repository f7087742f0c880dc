#include "elf/binary.h"

#include "base/array.h"

#include <dlfcn.h>
#include <endian.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The C++ library is loaded here, not linked, since that would slow the start of every subcommand.
 * Without it names stay mangled. */
char *tare_demangle(const char *symbol)
{
    static char *(*cxa_demangle)(const char *, char *, size_t *, int *);
    static bool tried;
    if (strncmp(symbol, "_Z", 2) != 0)
        return NULL;
    if (!tried) {
        tried = true;
        void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
        if (library)
            *(void **)&cxa_demangle = dlsym(library, "__cxa_demangle");
    }
    return cxa_demangle ? cxa_demangle(symbol, NULL, NULL, &(int){0}) : NULL;
}

static int damaged(const struct tare_binary *binary)
{
    const char *detail = elf_errmsg(0);
    return tare_fail(EINVAL, "%s: the ELF file is truncated or damaged%s%s", binary->path,
                     detail ? ": " : "", detail ? detail : "");
}

static int read_header(struct tare_binary *binary, size_t size)
{
    GElf_Ehdr header;
    if (!binary->elf || !gelf_getehdr(binary->elf, &header))
        return damaged(binary);
    if (header.e_shoff > size ||
        size - header.e_shoff < (size_t)header.e_shnum * header.e_shentsize)
        return tare_fail(EINVAL,
                         "%s: the ELF file is truncated: its section table lies past its end",
                         binary->path);
    if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
        return tare_fail(EINVAL,
                         "%s: not a linked program or library, so its code has no place yet",
                         binary->path);
    int machine = header.e_machine;
    if (header.e_ident[EI_DATA] != ELFDATA2LSB ||
        (machine != EM_X86_64 && machine != EM_386 && machine != EM_AARCH64 && machine != EM_ARM &&
         machine != EM_RISCV))
        return tare_fail(
            ENOTSUP, "%s: built for ELF machine %d; tare reads little-endian x86, Arm and RISC-V",
            binary->path, machine);
    binary->machine = machine;
    binary->entry = header.e_entry;
    binary->wide = header.e_ident[EI_CLASS] == ELFCLASS64;
    binary->relocatable = binary->paged = header.e_type == ET_DYN;
    return 0;
}

static int add_section(struct tare_binary *binary, Elf_Scn *section, const GElf_Shdr *header)
{
    if (header->sh_type == SHT_NOBITS)
        return TARE_APPEND(binary->sections, binary->section_count,
                           (struct tare_section){elf_ndxscn(section), header->sh_addr,
                                                 header->sh_size, NULL, false});
    Elf_Data *data = elf_rawdata(section, NULL);
    if (!data || !data->d_buf || header->sh_addr > INT64_MAX - data->d_size)
        return damaged(binary);
    /* A program for an operating system notes which one, or is linked dynamically. */
    binary->paged |= header->sh_type == SHT_DYNAMIC ||
                     (header->sh_type == SHT_NOTE && data->d_size >= sizeof(Elf32_Nhdr) &&
                      ((const char *)data->d_buf)[offsetof(Elf32_Nhdr, n_type)] == NT_GNU_ABI_TAG);
    return TARE_APPEND(binary->sections, binary->section_count,
                       (struct tare_section){elf_ndxscn(section), header->sh_addr, data->d_size,
                                             data->d_buf, header->sh_flags & SHF_EXECINSTR});
}

static int by_index(const void *left, const void *right)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    return (a > b) - (a < b);
}

static const struct tare_section *section_of(const struct tare_binary *binary, size_t index)
{
    if (binary->section_count == 0)
        return NULL;
    return bsearch(&index, binary->sections, binary->section_count, sizeof *binary->sections,
                   by_index);
}

static int add_mode(struct tare_binary *binary, const char *name, uint64_t address)
{
    if (!name || name[0] != '$' || !name[1] || !strchr("atd", name[1]))
        return 0;
    return TARE_APPEND(binary->modes, binary->mode_count,
                       (struct tare_mapping_symbol){address, name[1]});
}

static int by_start(const void *left, const void *right)
{
    const struct tare_mapping_symbol *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

static int read_symbols(struct tare_binary *binary, Elf_Scn *table)
{
    GElf_Shdr header;
    Elf_Data *data = gelf_getshdr(table, &header) ? elf_getdata(table, NULL) : NULL;
    if (!data)
        return damaged(binary);
    GElf_Sym entry;
    const char *file = "";
    for (int i = 0; gelf_getsym(data, i, &entry); i++) {
        if (GELF_ST_TYPE(entry.st_info) == STT_FILE)
            file = elf_strptr(binary->elf, header.sh_link, entry.st_name) ?: "";
        const struct tare_section *section = section_of(binary, entry.st_shndx);
        if (binary->machine == EM_ARM && section && section->executable &&
            add_mode(binary, elf_strptr(binary->elf, header.sh_link, entry.st_name),
                     entry.st_value) < 0)
            return -ENOMEM;
        /* On Arm the lowest bit says that the code is Thumb. */
        uint64_t address = binary->machine == EM_ARM ? entry.st_value & ~1ULL : entry.st_value;
        if (GELF_ST_TYPE(entry.st_info) != STT_FUNC || !section || !section->executable ||
            address - section->address >= section->size)
            continue;
        struct tare_symbol symbol = {.symbol =
                                         elf_strptr(binary->elf, header.sh_link, entry.st_name),
                                     .address = address,
                                     .size = entry.st_size,
                                     .section = entry.st_shndx,
                                     .file = GELF_ST_BIND(entry.st_info) == STB_LOCAL ? file : "",
                                     .is_thumb = address != entry.st_value,
                                     .global = GELF_ST_BIND(entry.st_info) == STB_GLOBAL};
        if (!symbol.symbol)
            return damaged(binary);
        if (TARE_APPEND(binary->symbols, binary->symbol_count, symbol) < 0)
            return -ENOMEM;
    }
    if (binary->modes)
        qsort(binary->modes, binary->mode_count, sizeof *binary->modes, by_start);
    return 0;
}

static int read_sections(struct tare_binary *binary)
{
    Elf_Scn *table = NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section)) != NULL;) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header))
            return damaged(binary);
        if (header.sh_type == SHT_SYMTAB)
            table = section;
        bool loaded = header.sh_flags & SHF_ALLOC && header.sh_size;
        int result = loaded ? add_section(binary, section, &header) : 0;
        if (result < 0)
            return result;
    }
    if (!table)
        return tare_fail(EINVAL,
                         "%s: the file is stripped, so it does not say where its functions are; "
                         "use the build from before strip, or link without -s",
                         binary->path);
    return read_symbols(binary, table);
}

/* Of the names for one address, the first is the one to show. */
static int by_address(const void *left, const void *right)
{
    const struct tare_symbol *a = left, *b = right;
    if (a->address != b->address)
        return a->address > b->address ? 1 : -1;
    if (a->size != b->size)
        return a->size < b->size ? 1 : -1;
    return a->global != b->global ? b->global - a->global : strcmp(a->symbol, b->symbol);
}

/* A function without a size, as assembly often leaves it, runs up to the next. */
static int list_functions(struct tare_binary *binary)
{
    if (binary->symbol_count == 0)
        return tare_fail(EINVAL,
                         "%s: no function has both a symbol and code here; is it stripped, "
                         "or only debug information?",
                         binary->path);
    qsort(binary->symbols, binary->symbol_count, sizeof *binary->symbols, by_address);
    binary->functions = calloc(binary->symbol_count, sizeof *binary->functions);
    if (!binary->functions)
        return tare_no_memory();
    struct tare_function *last = NULL;
    for (size_t i = 0; i < binary->symbol_count; i++) {
        struct tare_symbol *symbol = &binary->symbols[i];
        symbol->demangled = tare_demangle(symbol->symbol);
        symbol->name = symbol->demangled ?: symbol->symbol;
        if (!last || last->address != symbol->address) {
            if (last && last->size > symbol->address - last->address)
                last->size = symbol->address - last->address;
            const struct tare_section *section = section_of(binary, symbol->section);
            uint64_t offset = symbol->address - section->address, room = section->size - offset;
            last = &binary->functions[binary->function_count++];
            *last = (struct tare_function){
                .symbol = symbol->symbol,
                .name = symbol->name,
                .file = symbol->file,
                .address = symbol->address,
                .size = symbol->size && symbol->size < room ? symbol->size : room,
                .is_thumb = symbol->is_thumb,
                .is_unsized = !symbol->size,
                .code = section->bytes + offset};
        }
        symbol->function = last;
    }
    return 0;
}

int tare_binary_parse(struct tare_binary *binary, const char *path, char *bytes, size_t size)
{
    *binary = (struct tare_binary){.path = path};
    if (size < SELFMAG || memcmp(bytes, ELFMAG, SELFMAG) != 0)
        return tare_fail(EINVAL, "%s: not an ELF file%s", path, size ? "" : ": it is empty");
    elf_version(EV_CURRENT);
    binary->elf = elf_memory(bytes, size);
    int result = read_header(binary, size);
    if (result == 0)
        result = read_sections(binary);
    return result < 0 ? result : list_functions(binary);
}

int tare_binary_open(struct tare_binary *binary, const char *path)
{
    *binary = (struct tare_binary){.path = path};
    struct stat status;
    if (stat(path, &status) != 0)
        return tare_fail(errno, "%s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return tare_fail(EINVAL, "%s: not an ELF file: it is not a regular file", path);
    size_t size = (size_t)status.st_size;
    if (size == 0)
        return tare_binary_parse(binary, path, NULL, 0);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return tare_fail(errno, "%s: %s", path, strerror(errno));
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
    int result = bytes == MAP_FAILED ? tare_fail(errno, "%s: %s", path, strerror(errno)) : 0;
    close(fd);
    if (result < 0)
        return result;
    result = tare_binary_parse(binary, path, bytes, size);
    binary->mapping = bytes;
    binary->mapping_size = size;
    return result;
}

void tare_binary_close(struct tare_binary *binary)
{
    for (size_t i = 0; i < binary->symbol_count; i++)
        free(binary->symbols[i].demangled);
    free(binary->modes);
    free(binary->symbols);
    free(binary->functions);
    free(binary->sections);
    elf_end(binary->elf);
    if (binary->mapping)
        munmap(binary->mapping, binary->mapping_size);
    *binary = (struct tare_binary){0};
}

static int locate(const void *key, const void *item)
{
    uint64_t address = *(const uint64_t *)key;
    const struct tare_function *function = item;
    return address < function->address ? -1 : address - function->address >= function->size;
}

struct tare_function *tare_binary_function_at(const struct tare_binary *binary, uint64_t address)
{
    const struct tare_function *last = &binary->functions[binary->function_count - 1];
    if (address < binary->functions->address || address >= last->address + last->size)
        return NULL;
    return bsearch(&address, binary->functions, binary->function_count, sizeof *last, locate);
}

void tare_binary_point_to(const struct tare_binary *binary, uint64_t value)
{
    value = binary->wide ? value : (uint32_t)value;
    struct tare_function *function = value ? tare_binary_function_at(binary, value) : NULL;
    if (function && value == function->address + function->is_thumb)
        function->is_pointed_to = true;
}

void tare_binary_find_pointers(const struct tare_binary *binary)
{
    size_t width = binary->wide ? 8 : 4;
    for (size_t i = 0; i < binary->section_count; i++) {
        const struct tare_section *section = &binary->sections[i];
        for (uint64_t at = 0; section->bytes && at + width <= section->size; at += width) {
            uint64_t value = 0;
            memcpy(&value, section->bytes + at, width);
            tare_binary_point_to(binary, le64toh(value));
        }
    }
}

static bool is_near_section(const struct tare_binary *binary, uint64_t value, uint64_t reach)
{
    for (size_t i = 0; binary && i < binary->section_count; i++)
        if (value + reach - binary->sections[i].address <= binary->sections[i].size + 2 * reach)
            return true;
    return false;
}

bool tare_binary_is_near(const struct tare_binary *binary, uint64_t value, uint64_t reach)
{
    value = binary->wide ? value : (uint32_t)value;
    return is_near_section(binary, value, reach) || is_near_section(binary->twin, value, reach);
}

/* Firmware may start at 0, where small numbers would pass for addresses. */
static bool is_address_in(const struct tare_binary *binary, uint64_t value)
{
    enum { LEAST_ADDRESS = 256 };
    if (value < LEAST_ADDRESS || !is_near_section(binary, value, 0))
        return false;
    const struct tare_function *function = tare_binary_function_at(binary, value);
    return !function || value == function->address + function->is_thumb;
}

bool tare_binary_is_address(const struct tare_binary *binary, uint64_t value)
{
    return is_address_in(binary, value) || is_address_in(binary->twin, value);
}

char tare_binary_mode(const struct tare_binary *binary, uint64_t address)
{
    size_t low = 0, high = binary->mode_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (binary->modes[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? binary->modes[low - 1].mode : '\0';
}

static int by_symbol(const void *left, const void *right)
{
    const struct tare_function *a = *(struct tare_function *const *)left;
    const struct tare_function *b = *(struct tare_function *const *)right;
    int order = strcmp(a->symbol, b->symbol) ?: strcmp(a->file, b->file);
    return order ? order : (a > b) - (a < b);
}

static struct tare_function **sorted_by_symbol(const struct tare_binary *binary)
{
    struct tare_function **sorted = calloc(binary->function_count, sizeof(struct tare_function *));
    for (size_t i = 0; sorted && i < binary->function_count; i++)
        sorted[i] = &binary->functions[i];
    if (sorted)
        qsort(sorted, binary->function_count, sizeof(struct tare_function *), by_symbol);
    for (size_t i = 1; sorted && i < binary->function_count; i++)
        if (strcmp(sorted[i - 1]->symbol, sorted[i]->symbol) == 0)
            sorted[i - 1]->has_namesake = sorted[i]->has_namesake = true;
    return sorted;
}

/* Static functions of one name are paired in the order of their addresses. */
int tare_binary_pair(struct tare_binary *before, struct tare_binary *after)
{
    struct tare_function **old = sorted_by_symbol(before), **new = sorted_by_symbol(after);
    int result = old && new ? 0 : tare_no_memory();
    before->twin = after;
    after->twin = before;
    for (size_t i = 0, j = 0;
         result == 0 && i < before->function_count && j < after->function_count;) {
        int order = strcmp(old[i]->symbol, new[j]->symbol);
        if (order == 0 && (old[i]->has_namesake || new[j]->has_namesake))
            order = strcmp(old[i]->file, new[j]->file);
        if (order == 0) {
            old[i]->twin = new[j];
            new[j]->twin = old[i];
        }
        i += order <= 0;
        j += order >= 0;
    }
    free(old);
    free(new);
    return result;
}
