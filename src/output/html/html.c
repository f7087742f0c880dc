/* One self-contained page: the profile's JSON, and the script that draws it. */
#include "base/error.h"
#include "output/write.h"

#include <string.h>

#include "html_page.inc"

/* In JSON a '<' can only be inside a string. Without one, no name can end the script element. */
static ssize_t write_escaped(void *stream, const char *bytes, size_t size)
{
    const char *end = bytes + size;
    for (const char *next; (next = memchr(bytes, '<', end - bytes)); bytes = next + 1) {
        fwrite(bytes, 1, next - bytes, stream);
        fputs("\\u003c", stream);
    }
    fwrite(bytes, 1, end - bytes, stream);
    return (ssize_t)size;
}

int tare_write_html(const struct tare_profile *profile, FILE *stream)
{
    FILE *escaped = fopencookie(stream, "w", (cookie_io_functions_t){.write = write_escaped});
    if (!escaped)
        return tare_fail(ENOMEM, "out of memory while writing HTML");
    fwrite(page_head, 1, sizeof page_head, stream);
    int result = tare_write_json(profile, escaped);
    fclose(escaped);
    fwrite(page_tail, 1, sizeof page_tail, stream);
    return result;
}
