/* What the formats of call graphs share. */
#pragma once

#include "base/error.h"
#include "model/graph.h"
#include "output/write.h"

/* How many commands have one. With none, an error. */
static inline int tare_count_graphs(const struct tare_profile *profile, const char *format)
{
    int count = 0;
    for (const struct tare_scope *root = profile->first_root; root; root = root->next_sibling)
        count += root->graph != NULL;
    return count
               ?: tare_fail(EINVAL, "the %s format needs a profile from --simulate --functions",
                            format);
}

/* These formats have no escapes, so a line break or their `separator` becomes a comma. */
static inline void tare_put_name(FILE *stream, const char *name, char separator)
{
    for (; *name; name++)
        fputc((unsigned char)*name < ' ' || *name == separator ? ',' : *name, stream);
}
