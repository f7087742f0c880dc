/* What a `struct tare_region *` points to. */
#pragma once

#include <tare.h>

typedef void tare_probe_function(struct tare_site_ *site);
typedef void tare_rehearsal(const struct tare_site_ *sites, int calls);
typedef void tare_binding_rehearsal(struct tare_region *region, int calls);

enum tare_handle_variant { TARE_VARIANT_ALL_THREADS, TARE_VARIANT_BINDING, TARE_VARIANTS };

/* The macros and the functions differ in cost, so each have sites, and tags, of their own. */
struct tare_handle {
    struct tare_region macros, functions;
    struct tare_handle *variants[TARE_VARIANTS]; /* of the same name, each with tags of its own */
};

/* As tare_rehearse_(), through tare_region_begin() and tare_region_end(). */
static inline void tare_rehearse_functions(const struct tare_site_ *sites, int calls)
{
    struct tare_handle handle = {.functions = {sites[0], sites[1]}};
    do {
        tare_region_begin(&handle.macros);
        tare_region_end(&handle.macros);
        tare_region_begin(&handle.macros);
        tare_region_end(&handle.macros);
    } while ((calls -= 2) > 0);
}
