#include "base/size.h"

#include "base/ascii.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

double tare_size_parse(const char *text, const char **end)
{
    static const char prefixes[] = "KMGT";
    char *rest;
    double size = strtod(text, &rest);
    *end = text;
    if (rest == text)
        return NAN;
    rest += strspn(rest, " ");
    const char *prefix = *rest ? strchr(prefixes, tare_upper(*rest)) : NULL;
    if (prefix) {
        size = ldexp(size, 10 * (int)(prefix - prefixes + 1));
        rest += 1 + (tare_lower(rest[1]) == 'i');
    }
    rest += tare_upper(*rest) == 'B';
    *end = rest + strspn(rest, " ");
    return size;
}
