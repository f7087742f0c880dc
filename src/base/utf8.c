#include "base/utf8.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

/* mbrtowc() would need a UTF-8 locale, which small systems lack. */
int32_t tare_utf8_decode(const char *text, size_t *size)
{
    static const int32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *size = 1;
    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4)
        return TARE_NOT_UTF8;
    size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    int32_t character = bytes[0] & (0x7F >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return TARE_NOT_UTF8;
        character = character << 6 | (bytes[i] & 0x3F);
    }
    if (character < least[length] || character > 0x10FFFF || character >> 11 == 0xD800 >> 11)
        return TARE_NOT_UTF8;
    *size = length;
    return character;
}

static bool is_control(int32_t character)
{
    bool reorders_text = (character >= 0x2028 && character <= 0x202E) ||
                         (character >= 0x2066 && character <= 0x2069);
    return character < 0x20 || (character >= 0x7F && character < 0xA0) || reorders_text;
}

static char *clean(const char *text, bool spell_controls)
{
    char *copy = malloc(4 * strlen(text) + 1), *end = copy;
    if (!copy)
        return NULL;
    for (size_t size; *text; text += size) {
        int32_t character = tare_utf8_decode(text, &size);
        if (character == TARE_NOT_UTF8)
            end = stpcpy(end, TARE_REPLACEMENT);
        else if (!spell_controls || !is_control(character))
            end = mempcpy(end, text, size);
        else if (character == '\n' || character == '\t')
            end = stpcpy(end, character == '\n' ? "\\n" : "\\t");
        else
            end += sprintf(end, character < 0x100 ? "\\x%02x" : "\\u%04x", (unsigned)character);
    }
    *end = '\0';
    return copy;
}

char *tare_text_valid(const char *text)
{
    return clean(text, false);
}

char *tare_text_printable(const char *text)
{
    return clean(text, true);
}

int tare_character_width(int32_t character)
{
    int width = character < 0x300 ? 1 : wcwidth((wchar_t)character);
    return width < 0 ? 1 : width;
}

int tare_text_width(const char *text)
{
    int width = 0;
    for (size_t size; *text && width < 1 << 24; text += size)
        width += tare_character_width(tare_utf8_decode(text, &size));
    return width;
}

size_t tare_text_fitting(const char *text, int width)
{
    size_t used = 0;
    for (size_t size; text[used]; used += size) {
        width -= tare_character_width(tare_utf8_decode(text + used, &size));
        if (width < 0)
            break;
    }
    return used;
}
