/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "symbols.h"

#include "stream.h"

struct table lines;
static struct table functions, homes, searched, chosen;

static const HChar *object_at(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    const HChar *path = segment ? VG_(am_get_filename)(segment) : NULL;
    const HChar *slash = path ? VG_(strrchr)(path, '/') : NULL;
    return slash ? slash + 1 : "???";
}

bool has_symbol(Addr address)
{
    const HChar *name;
    return VG_(get_fnname)(VG_(current_DiEpoch)(), address, &name);
}

bool is_function_entry(Addr address)
{
    const HChar *name;
    return VG_(get_fnname_if_entry)(VG_(current_DiEpoch)(), address, &name);
}

struct function *function_at(Addr address)
{
    /* Addresses change with every build, so code without a symbol goes under its file's name. */
    HChar unnamed[300];
    const HChar *name, *object = object_at(address);
    if (!VG_(get_fnname)(VG_(current_DiEpoch)(), address, &name)) {
        VG_(snprintf)(unnamed, sizeof unnamed, "(no symbol in %s)", object);
        name = unnamed;
    }
    UInt number = text_number(name);
    struct function *function = table_get(&functions, number, 0, 0, sizeof *function);
    function->name = number;
    function->nameless = name == unnamed;
    table_get(&homes, number, text_number(object), 0, sizeof(struct entry));
    return function;
}

void symbols_write(void)
{
    for (UInt number = 1; number <= homes.count; number++) {
        const struct entry *home = table_at(&homes, number);
        STREAM_WRITE(TARE_RECORD_FUNCTION, NULL, home->key[0], home->key[1]);
    }
}

static UInt file_number(const HChar *folder, const HChar *name)
{
    static HChar path[VKI_PATH_MAX];
    static SizeT name_at;
    static UInt number;
    SizeT length = *name == '/' ? 0 : VG_(strlen)(folder);
    if (number && name_at == length + !!length && VG_(strcmp)(path + name_at, name) == 0 &&
        VG_(memcmp)(path, folder, length) == 0)
        return number;
    name_at = length + !!length;
    if (name_at + VG_(strlen)(name) >= sizeof path)
        return number = 0, text_number(name);
    VG_(memcpy)(path, folder, length);
    path[length] = '/';
    VG_(strcpy)(path + name_at, name);
    return number = text_number(path);
}

struct line *line_at(const struct function *function, Addr address)
{
    const HChar *name, *folder;
    UInt number;
    if (!VG_(get_filename_linenum)(VG_(current_DiEpoch)(), address, &name, &folder, &number))
        return NULL;
    return table_get(&lines, function->name, file_number(folder, name), number,
                     sizeof(struct line) + costs_size());
}

static bool starts_with(const HChar *text, const HChar *prefix)
{
    return VG_(strncmp)(text, prefix, VG_(strlen)(prefix)) == 0;
}

static const HChar *skip_brackets(const HChar *text, HChar open, HChar close)
{
    for (int depth = 0; *text && (depth || *text == open); text++)
        depth += (*text == open) - (*text == close);
    return text;
}

/* `wanted` may leave out a return type, template arguments, parameters, a version and the suffix of
 * a compiler's clone. A part that was split off a function is not a call of it. */
static bool is_named(const HChar *name, const HChar *wanted)
{
    if (VG_(strcmp)(name, wanted) == 0)
        return true;
    if (VG_(strstr)(name, ".cold") || VG_(strstr)(name, ".part."))
        return false;
    for (const HChar *at = name; *at;) {
        if (starts_with(at, wanted)) {
            const HChar *rest = skip_brackets(at + VG_(strlen)(wanted), '[', ']');
            rest = skip_brackets(rest, '<', '>');
            const HChar *end = skip_brackets(rest, '(', ')');
            if ((!*rest || VG_(strchr)("(@. ", *rest)) && !starts_with(end, "::") &&
                (*rest != ' ' || starts_with(rest, " const") || starts_with(rest, " [clone")))
                return true;
        }
        while (*at && *at != ' ' && *at != '(')
            at = *at == '<' ? skip_brackets(at, '<', '>') : at + 1;
        if (*at++ != ' ')
            break;
    }
    return false;
}

static UInt region_named(const HChar *name)
{
    for (UInt i = 0; i < settings.region_count; i++)
        if (is_named(name, settings.regions[i]))
            return text_number(settings.regions[i]);
    return 0;
}

struct choice {
    struct entry entry; /* object, address */
    UInt region;        /* 0 for an ifunc, whose symbol is only the code that picks a variant */
};

/* Only a search of all its symbols finds a function by an alias, or by its mangled name. */
static void search_object(const DebugInfo *object, UWord identity)
{
    for (Int i = 0; i < VG_(DebugInfo_syms_howmany)(object); i++) {
        Addr address;
        const HChar *name, **aliases;
        Bool is_text, is_ifunc;
        VG_(DebugInfo_syms_getidx)
        (object, i, &address, NULL, &name, &aliases, &is_text, &is_ifunc, NULL);
        UInt region = is_text && !is_ifunc ? region_named(name) : 0;
        for (; is_text && !is_ifunc && !region && aliases && *aliases; aliases++)
            region = region_named(*aliases);
        if (region || is_ifunc)
            ((struct choice *)table_get(&chosen, identity, address, 0, sizeof(struct choice)))
                ->region = region;
    }
}

UInt region_at(Addr address)
{
    DiEpoch epoch = VG_(current_DiEpoch)();
    const DebugInfo *object = settings.region_count ? VG_(find_DebugInfo)(epoch, address) : NULL;
    if (!object)
        return 0;
    UWord path = text_number(VG_(DebugInfo_get_filename)(object));
    UWord start = VG_(DebugInfo_get_text_avma)(object);
    const struct entry *known = table_find(&searched, path, start, 0);
    if (!known) {
        known = table_add(&searched, path, start, 0, sizeof *known);
        search_object(object, known->number);
    }
    const struct choice *choice = table_find(&chosen, known->number, address, 0);
    const HChar *name;
    return choice                                            ? choice->region
           : VG_(get_fnname_if_entry)(epoch, address, &name) ? region_named(name)
                                                             : 0;
}
