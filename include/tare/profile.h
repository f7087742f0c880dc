/* Profiles: fetch this program's regions while it runs, write them out, load them, look into them.
 *
 *     struct tare_profile *profile;
 *     if (tare_profile_fetch(&profile) == 0) {
 *         tare_profile_save(profile, "regions.json", NULL);
 *         tare_profile_free(profile);
 *     }
 *
 * Calls return 0 or -errno, and tare_last_error() gives the cause in words. A profile never
 * changes, so any number of threads may use it at once. */
#ifndef TARE_PROFILE_H
#define TARE_PROFILE_H

#include <stdio.h>
#include <tare/api.h>

struct tare_profile;

/* This process's regions so far, with metrics and findings. Other threads may keep measuring. */
TARE_API int tare_profile_fetch(struct tare_profile **profile);

/* Forgets the calls that this process has completed so far. Other threads may keep measuring. */
TARE_API int tare_profile_reset(void);

/* Reads a profile that tare wrote as JSON. */
TARE_API int tare_profile_load(struct tare_profile **profile, const char *path);

/* Accepts NULL. */
TARE_API void tare_profile_free(struct tare_profile *profile);

/* `format` is "text", "markdown", "csv", "json", "html" or "perfetto". NULL lets the path's
 * extension pick it, and is text for a stream. A file is replaced whole or not at all. */
TARE_API int tare_profile_save(const struct tare_profile *profile, const char *path,
                               const char *format);
TARE_API int tare_profile_print(const struct tare_profile *profile, FILE *stream,
                                const char *format);

/* The whole profile as NUL-terminated JSON, which the caller releases with free(). */
TARE_API int tare_profile_json(const struct tare_profile *profile, char **json);

/* What the listing calls fill. Set `size` to its sizeof. Fields are named as in the JSON, text
 * lives as long as the profile, and a number that was not counted is NaN. A later release may add
 * words for a kind, source, unit or status. */
struct tare_scope_info {
    size_t size;
    const char *name, *kind;
    long parent;  /* an earlier scope's number, or -1 */
    double count; /* calls or runs */
};

struct tare_counter_info {
    size_t size;
    const char *key, *event, *privilege, *covers, *source, *unit, *status;
    const char *reason; /* why it is unavailable, or NULL */
    double total, self;
    double low, high;                           /* an estimated total's 95% interval */
    double mean, stddev, min, median, p99, max; /* over calls or runs */
};

struct tare_metric_info {
    size_t size;
    const char *key, *unit, *status;
    const char *reason; /* why it is unavailable, or NULL */
    double value;
};

struct tare_finding_info {
    size_t size;
    const char *id, *severity, *message;
    const char *advice; /* may be NULL */
    long scope;         /* its number, or -1 for the whole profile */
};

/* Scopes, findings and each scope's counters and metrics are numbered from 0, in the JSON's order.
 * Past the last one the result is -ENOENT, and `info` is left alone:
 *
 *     struct tare_scope_info scope = {sizeof scope};
 *     for (i = 0; tare_profile_scope(profile, i, &scope) == 0; i++)
 *         puts(scope.name);
 */
TARE_API int tare_profile_scope(const struct tare_profile *profile, int scope,
                                struct tare_scope_info *info);
TARE_API int tare_profile_counter(const struct tare_profile *profile, int scope, int counter,
                                  struct tare_counter_info *info);
TARE_API int tare_profile_metric(const struct tare_profile *profile, int scope, int metric,
                                 struct tare_metric_info *info);
TARE_API int tare_profile_finding(const struct tare_profile *profile, int finding,
                                  struct tare_finding_info *info);

/* One number, named as in the JSON:
 *
 *     tare_profile_value(profile, "request/parse", "instructions:u", "mean", &value, NULL);
 *
 * `scope` is a name, or the end of a path of names with / between them.
 * `counter` is the key of a counter or of a metric. NULL, with "count", gives the calls or runs.
 * `figure` is "total", "self", "raw", "overhead", "mean", "stddev", "min", "median", "p99", "p999",
 *          "max", "low", "high" or "coverage"; or a metric's "value".
 * `status`, unless NULL, is set to "measured", "estimated", "apportioned" or "unavailable".
 *
 * Gives -ENOENT if there is no such scope or counter, -ENOTUNIQ if several scopes match, and
 * -ENODATA if that number was not counted. `value` is then NaN, never 0. */
TARE_API int tare_profile_value(const struct tare_profile *profile, const char *scope,
                                const char *counter, const char *figure, double *value,
                                const char **status);

#endif
