/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Most of a short run would go to reading debug information, so the core reads only what is used.
 */
#include "stream.h"

#include <valgrind.h>

/* The core's DiSlice: a part of a file. */
struct slice {
    void *image;
    ULong offset, size;
};

UChar vgModuleLocal_img_get_UChar(void *image, ULong offset);

REPLACE(ULong, vgPlain_di_notify_mmap, Addr address, Bool allow_own, Int fd)
{
    return follows_calls() ? __real_vgPlain_di_notify_mmap(address, allow_own, fd) : 0;
}

REPLACE(void, vgModuleLocal_read_callframe_info_dwarf3, void)
{
}

static ULong take_number(struct slice *slice)
{
    ULong number = 0;
    for (UInt shift = 0, byte = 0x80; byte & 0x80 && slice->size; shift += 7, slice->size--) {
        byte = vgModuleLocal_img_get_UChar(slice->image, slice->offset++);
        number |= (ULong)(byte & 0x7f) << shift % 64;
    }
    return number;
}

/* Before 3.20, the core ends the program at the indexed strings of DWARF 5, which clang writes. */
static bool is_readable(struct slice abbreviations)
{
    enum { COMPILE_UNIT = 0x11, STR_OFFSETS_BASE = 0x72, IMPLICIT_CONST = 0x21 };
    while (__VALGRIND_MAJOR__ == 3 && __VALGRIND_MINOR__ < 20 && abbreviations.size) {
        if (!take_number(&abbreviations))
            continue;
        ULong tag = take_number(&abbreviations), attribute, form;
        take_number(&abbreviations);
        do {
            attribute = take_number(&abbreviations);
            form = take_number(&abbreviations);
            if (form == IMPLICIT_CONST)
                take_number(&abbreviations);
            if (tag == COMPILE_UNIT && attribute == STR_OFFSETS_BASE)
                return false;
        } while (attribute || form);
    }
    return true;
}

REPLACE(void, vgModuleLocal_read_debuginfo_dwarf3, DebugInfo *object, struct slice info,
        struct slice types, struct slice abbreviations, struct slice lines, struct slice texts,
        struct slice shared_texts, struct slice line_texts)
{
    if (!settings.functions)
        return;
    if (is_readable(abbreviations))
        __real_vgModuleLocal_read_debuginfo_dwarf3(object, info, types, abbreviations, lines, texts,
                                                   shared_texts, line_texts);
    else
        stream_notice_once(TARE_NOTICE_NO_LINES);
}
