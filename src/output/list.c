#include "output/list.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void tare_list_add(struct tare_list *list, const char *format, ...)
{
    char item[160];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(item, sizeof item, format, arguments);
    va_end(arguments);
    size_t used = strlen(list->text);
    if (list->left_out || used + strlen(item) + 40 > sizeof list->text)
        list->left_out++;
    else
        stpcpy(stpcpy(list->text + used, list->count++ ? ", " : ""), item);
}

const char *tare_list_text(struct tare_list *list)
{
    size_t used = strlen(list->text);
    if (list->left_out)
        snprintf(list->text + used, sizeof list->text - used, " and %zu more", list->left_out);
    list->left_out = 0;
    return list->text;
}

void tare_list_add_once(struct tare_list *list, const char *item)
{
    size_t size = strlen(item);
    for (const char *at = list->text; (at = strstr(at, item)); at++)
        if ((at == list->text || at[-1] == ' ') && (at[size] == ',' || !at[size]))
            return;
    tare_list_add(list, "%s", item);
}
