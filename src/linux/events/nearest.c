#include "base/ascii.h"
#include "linux/events/names.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST = 159 };

static char fold(char letter)
{
    if (letter == '_' || letter == '.' || letter == ':')
        return '-';
    return tare_lower(letter);
}

static int least(int a, int b)
{
    return a < b ? a : b;
}

/* Edits that turn one into the other, a swap of neighbours counting as one. */
static int distance(const char *a, int a_length, const char *b, int b_length)
{
    int rows[3][LONGEST + 1] = {{0}};
    for (int i = 0; i <= a_length; i++) {
        int *row = rows[i % 3];
        const int *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (int j = 0; j <= b_length; j++) {
            if (!i || !j) {
                row[j] = i + j;
                continue;
            }
            row[j] = least(least(above[j], row[j - 1]) + 1,
                           above[j - 1] + (fold(a[i - 1]) != fold(b[j - 1])));
            if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
                fold(a[i - 2]) == fold(b[j - 1]))
                row[j] = least(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void tare_nearest_visit(void *context, const char *family, const char *name,
                        const char *description)
{
    (void)family, (void)description;
    struct tare_nearest *nearest = context;
    int typed = (int)strnlen(nearest->typed, LONGEST), length = (int)strnlen(name, LONGEST);
    int allowed = nearest->name[0] ? nearest->distance - 1 : 1 + typed / 3;
    /* An abbreviation is as good as the worst typo. */
    bool abbreviates = !nearest->name[0] && typed >= 4 && !strncmp(name, nearest->typed, typed);
    if (!abbreviates && (length > typed + allowed || typed > length + allowed))
        return;
    int edits = distance(nearest->typed, typed, name, length);
    if (edits > allowed && !abbreviates)
        return;
    nearest->distance = least(edits, allowed);
    snprintf(nearest->name, sizeof nearest->name, "%s", name);
}

const char *tare_nearest_hint(struct tare_nearest *nearest)
{
    if (!nearest->name[0])
        return "";
    snprintf(nearest->hint, sizeof nearest->hint, "; did you mean '%s'?", nearest->name);
    return nearest->hint;
}
