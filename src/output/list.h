/* A short list in words, cut off with "and N more". Start it as {0}. */
#pragma once

#include <stddef.h>

struct tare_list {
    char text[400];
    size_t count, left_out;
};

__attribute__((format(printf, 2, 3))) void tare_list_add(struct tare_list *list, const char *format,
                                                         ...);
/* `item` is not empty. */
void tare_list_add_once(struct tare_list *list, const char *item);
const char *tare_list_text(struct tare_list *list);
