/* Comparing text. Letter case must not follow the host program's locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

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

static inline bool tare_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static inline bool tare_ends_with(const char *text, const char *end)
{
    size_t length = strlen(text), size = strlen(end);
    return length >= size && strcmp(text + length - size, end) == 0;
}

/* Either may be NULL. */
static inline bool tare_same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}
