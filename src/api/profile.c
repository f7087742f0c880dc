/* The calls of tare/profile.h that need no measuring. */
#include "base/arguments.h"
#include "base/array.h"
#include "base/number.h"
#include "output/json/read.h"
#include "output/write.h"

#include <stdlib.h>
#include <string.h>
#include <tare/profile.h>

int tare_profile_load(struct tare_profile **profile, const char *path)
{
    TARE_NEED(profile);
    *profile = NULL;
    TARE_NEED(path);
    *profile = tare_profile_new();
    int result = *profile ? tare_read_json_file(*profile, path) : tare_no_memory();
    if (result < 0) {
        tare_profile_free(*profile);
        *profile = NULL;
    }
    return result;
}

int tare_profile_save(const struct tare_profile *profile, const char *path, const char *format)
{
    TARE_NEED(profile);
    TARE_NEED(path);
    struct tare_write_options options = {.format = tare_format_of_path(path)};
    int result = format ? tare_format_named(format, &options.format) : 0;
    return result < 0 ? result : tare_write_file(profile, path, &options);
}

int tare_profile_print(const struct tare_profile *profile, FILE *stream, const char *format)
{
    TARE_NEED(profile);
    TARE_NEED(stream);
    struct tare_write_options options = {.format = TARE_FORMAT_TEXT};
    int result = format ? tare_format_named(format, &options.format) : 0;
    return result < 0 ? result : tare_write_stream(profile, stream, &options);
}

/* Not open_memstream(3), which can lose a byte without a word when memory runs out. */
struct text {
    char *bytes;
    size_t size, room;
};

static ssize_t append(void *cookie, const char *bytes, size_t size)
{
    struct text *text = cookie;
    if (!tare_array_reserve(&text->bytes, &text->room, text->size + size + 1, 1))
        return 0;
    *(char *)mempcpy(text->bytes + text->size, bytes, size) = '\0';
    text->size += size;
    return (ssize_t)size;
}

int tare_profile_json(const struct tare_profile *profile, char **json)
{
    TARE_NEED(json);
    *json = NULL;
    TARE_NEED(profile);
    struct text text = {0};
    FILE *stream = fopencookie(&text, "w", (cookie_io_functions_t){.write = append});
    int result = stream ? tare_profile_print(profile, stream, "json") : -ENOMEM;
    if (stream && fclose(stream) == 0 && result == 0) {
        *json = text.bytes;
        return 0;
    }
    free(text.bytes);
    return tare_no_memory();
}

static int check_place(int place, size_t count, const char *item)
{
    return place >= 0 && (size_t)place < count
               ? 0
               : tare_fail(ENOENT, "there is no %s %d", item, place);
}

static long place_of(const struct tare_scope *scope)
{
    return scope ? scope->id - 1 : -1;
}

int tare_profile_scope(const struct tare_profile *profile, int scope, struct tare_scope_info *info)
{
    TARE_NEED(profile);
    TARE_NEED(info);
    if (check_place(scope, profile->scope_count, "scope"))
        return -ENOENT;
    const struct tare_scope *found = profile->scopes[scope];
    struct tare_scope_info full = {.name = found->name,
                                   .kind = tare_scope_kind_name(found),
                                   .parent = place_of(found->parent),
                                   .count = tare_real(found->count)};
    return tare_sized_fill(info, &full, sizeof full, "tare_scope_info");
}

static struct tare_counter_info describe_counter(const struct tare_counter *counter)
{
    return (struct tare_counter_info){
        .key = counter->key,
        .event = counter->event,
        .privilege = tare_privilege_names[counter->privilege],
        .covers = tare_counter_names(counter).covers,
        .source = tare_counter_names(counter).source,
        .unit = tare_counter_names(counter).unit,
        .status = tare_counter_names(counter).status,
        .reason = counter->reason,
        .total = tare_real(counter->total),
        .self = tare_real(counter->self),
        .low = tare_real(counter->low),
        .high = tare_real(counter->high),
        .mean = counter->spread.mean,
        .stddev = counter->spread.stddev,
        .min = counter->spread.min,
        .median = counter->spread.median,
        .p99 = counter->spread.p99,
        .max = counter->spread.max,
    };
}

int tare_profile_counter(const struct tare_profile *profile, int scope, int counter,
                         struct tare_counter_info *info)
{
    TARE_NEED(profile);
    TARE_NEED(info);
    if (check_place(scope, profile->scope_count, "scope") ||
        check_place(counter, profile->scopes[scope]->counter_count, "counter"))
        return -ENOENT;
    struct tare_counter_info full = describe_counter(profile->scopes[scope]->counters[counter]);
    return tare_sized_fill(info, &full, sizeof full, "tare_counter_info");
}

int tare_profile_metric(const struct tare_profile *profile, int scope, int metric,
                        struct tare_metric_info *info)
{
    TARE_NEED(profile);
    TARE_NEED(info);
    if (check_place(scope, profile->scope_count, "scope") ||
        check_place(metric, profile->scopes[scope]->metric_count, "metric"))
        return -ENOENT;
    const struct tare_metric *found = profile->scopes[scope]->metrics[metric];
    struct tare_metric_info full = {.key = found->key,
                                    .unit = found->unit,
                                    .status = tare_metric_status_name(found),
                                    .reason = found->reason,
                                    .value = found->value};
    return tare_sized_fill(info, &full, sizeof full, "tare_metric_info");
}

int tare_profile_finding(const struct tare_profile *profile, int finding,
                         struct tare_finding_info *info)
{
    TARE_NEED(profile);
    TARE_NEED(info);
    if (check_place(finding, profile->finding_count, "finding"))
        return -ENOENT;
    const struct tare_finding *found = profile->findings[finding];
    struct tare_finding_info full = {.id = found->id,
                                     .severity = tare_severity_names[found->severity],
                                     .message = found->message,
                                     .advice = found->advice,
                                     .scope = place_of(found->scope)};
    return tare_sized_fill(info, &full, sizeof full, "tare_finding_info");
}

enum match { MATCH_NONE, MATCH_END, MATCH_WHOLE };

/* Names are matched whole, so they may hold slashes of their own. */
static enum match match_path(const struct tare_scope *scope, const char *path)
{
    for (size_t left = strlen(path); scope; scope = scope->parent, left--) {
        size_t size = strlen(scope->name);
        if (size > left || memcmp(path + left - size, scope->name, size) != 0)
            break;
        left -= size;
        if (left == 0)
            return scope->parent && scope->parent->kind == scope->kind ? MATCH_END : MATCH_WHOLE;
        if (path[left - 1] != '/')
            break;
    }
    return MATCH_NONE;
}

static int find_scope(const struct tare_profile *profile, const char *path,
                      const struct tare_scope **found)
{
    enum match best = MATCH_NONE;
    size_t count = 0;
    TARE_FOR_EACH (scope, scope, profile) {
        enum match match = match_path(scope, path);
        if (match > best) {
            best = match;
            *found = scope;
            count = 0;
        }
        count += match == best;
    }
    if (best == MATCH_NONE)
        return tare_fail(ENOENT, "there is no scope '%s'", path);
    return count > 1
               ? tare_fail(ENOTUNIQ, "%zu scopes match '%s'; give more of the path", count, path)
               : 0;
}

static int pick_figure(const struct tare_counter *counter, double metric_value, const char *figure,
                       double *value)
{
    const struct {
        const char *name;
        double value;
    } figures[] = {
        {"total", tare_real(counter->total)},
        {"self", tare_real(counter->self)},
        {"raw", tare_real(counter->raw)},
        {"overhead", counter->overhead},
        {"mean", counter->spread.mean},
        {"stddev", counter->spread.stddev},
        {"min", counter->spread.min},
        {"median", counter->spread.median},
        {"p99", counter->spread.p99},
        {"max", counter->spread.max},
        {"p999", counter->spread.p999},
        {"low", tare_real(counter->low)},
        {"high", tare_real(counter->high)},
        {"coverage", counter->coverage},
        {"value", metric_value},
    };
    for (size_t i = 0; i < TARE_COUNT_OF(figures); i++) {
        if (strcmp(figures[i].name, figure) != 0)
            continue;
        if (counter->status == TARE_STATUS_UNAVAILABLE)
            return tare_fail(ENODATA, "%s is unavailable: %s", counter->key,
                             counter->reason ? counter->reason : "no reason was given");
        *value = figures[i].value;
        return isnan(*value) ? tare_fail(ENODATA, "%s has no %s", counter->key, figure) : 0;
    }
    return tare_fail(EINVAL, "'%s' is not a figure such as total, mean or value", figure);
}

static struct tare_counter as_counter(const struct tare_metric *metric)
{
    return (struct tare_counter){.key = metric->key,
                                 .status = metric->status,
                                 .reason = metric->reason,
                                 .spread = metric->spread,
                                 .total = TARE_ABSENT,
                                 .self = TARE_ABSENT,
                                 .raw = TARE_ABSENT,
                                 .low = TARE_ABSENT,
                                 .high = TARE_ABSENT,
                                 .overhead = NAN,
                                 .coverage = NAN};
}

static int read_count(const struct tare_scope *scope, const char *figure, double *value,
                      const char **status)
{
    if (strcmp(figure, "count") != 0)
        return tare_fail(EINVAL, "'%s' needs a counter", figure);
    *value = tare_real(scope->count);
    if (isnan(*value))
        return tare_fail(ENODATA, "'%s' has no count", scope->name);
    *status = tare_status_names[TARE_STATUS_MEASURED];
    return 0;
}

int tare_profile_value(const struct tare_profile *profile, const char *scope, const char *counter,
                       const char *figure, double *value, const char **status)
{
    const char *unwanted;
    status = status ? status : &unwanted;
    *status = tare_status_names[TARE_STATUS_UNAVAILABLE];
    if (value)
        *value = NAN;
    TARE_NEED(profile);
    TARE_NEED(scope);
    TARE_NEED(figure);
    TARE_NEED(value);
    const struct tare_scope *found = NULL;
    int result = find_scope(profile, scope, &found);
    if (result < 0 || !found)
        return result;
    if (!counter)
        return read_count(found, figure, value, status);

    const struct tare_counter *counted = tare_counter_find(found, counter);
    const struct tare_metric *metric = counted ? NULL : tare_metric_find(found, counter);
    if (!counted && !metric)
        return tare_fail(ENOENT, "'%s' has no counter or metric '%s'", scope, counter);
    struct tare_counter numbers = counted ? *counted : as_counter(metric);
    *status = counted ? tare_counter_names(counted).status : tare_metric_status_name(metric);
    return pick_figure(&numbers, metric ? metric->value : NAN, figure, value);
}
