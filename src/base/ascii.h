/* Letter case in event names, which must not follow the host program's locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

static inline char tare_lower(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

static inline char tare_upper(char letter)
{
    return (char)(letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter);
}

/* Whether the first `length` characters of `text` are all of `name`, in either case. */
static inline bool tare_spells(const char *text, size_t length, const char *name)
{
    for (size_t i = 0; i < length; i++)
        if (!name[i] || tare_lower(text[i]) != tare_lower(name[i]))
            return false;
    return !name[length];
}
