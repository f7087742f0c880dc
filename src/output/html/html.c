/* One self-contained page: passages of the text report, the profile's JSON with notes on it, and
 * the script that draws them. */
#include "base/error.h"
#include "output/html/notes.h"
#include "output/html/passages.h"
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

static int put_json(const struct tare_profile *profile, FILE *stream, const char *id,
                    int (*writer)(const struct tare_profile *, FILE *))
{
    FILE *escaped = fopencookie(stream, "w", (cookie_io_functions_t){.write = write_escaped});
    if (!escaped)
        return tare_no_memory();
    fprintf(stream, "<script type=\"application/json\" id=\"%s\">", id);
    int result = writer(profile, escaped);
    fclose(escaped);
    fputs("</script>\n", stream);
    return result;
}

int tare_write_html(const struct tare_profile *profile, FILE *stream)
{
    fwrite(page_head, 1, sizeof page_head, stream);
    int result = tare_write_passages(profile, stream)
                     ?: put_json(profile, stream, "profile", tare_write_json)
                     ?: put_json(profile, stream, "notes", tare_write_notes);
    fwrite(page_tail, 1, sizeof page_tail, stream);
    return result;
}
