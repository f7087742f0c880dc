#include "output/markup.h"

void tare_markup_element(FILE *stream, const char *tag, const char *classes, const char *text)
{
    if (!text)
        return;
    fprintf(stream, "<%s class=\"%s\">", tag, classes);
    for (; *text; text++) {
        if (*text == '<' || *text == '&')
            fputs(*text == '<' ? "&lt;" : "&amp;", stream);
        else
            fputc(*text, stream);
    }
    fprintf(stream, "</%s>", tag);
}
