/* Looking into a folded profile. */
#pragma once

#include "analysis/layers/layers.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>
#include <tare/device.h>

static inline const struct tare_scope *row_named(const struct tare_profile *profile,
                                                 const char *name)
{
    for (size_t i = 0; i < profile->scope_count; i++)
        if (!strcmp(profile->scopes[i]->name, name))
            return profile->scopes[i];
    return NULL;
}

static inline int64_t total_in(const struct tare_profile *profile, const char *name,
                               const char *key)
{
    return tare_layer_total(row_named(profile, name), key);
}

static inline int64_t other_detail(const struct tare_scope *row, const char *key)
{
    const struct tare_detail *detail = tare_detail_find(row->details.others, key);
    return detail ? strtoll(detail->value, NULL, 10) : TARE_ABSENT;
}

static inline struct tare_device *new_device(void)
{
    struct tare_device *device;
    assert_int_equal(tare_device_new(&device), 0);
    return device;
}

/* Frees the device. */
static inline struct tare_profile *folded(struct tare_device *device,
                                          struct tare_fold_options options)
{
    struct tare_profile *profile;
    options.size = sizeof options;
    assert_int_equal(tare_device_fold(device, &options, &profile), 0);
    tare_device_free(device);
    return profile;
}
