/* A row for each counter and metric of each scope; or, if regions were traced, for each call. */
#include "analysis/metrics/metrics.h"
#include "base/error.h"
#include "base/utf8.h"
#include "output/write.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PATH_NAMES = 32, MAX_CALL_COLUMNS = 256 };

struct sheet {
    FILE *stream;
    const struct tare_profile *profile;
    bool in_row, out_of_memory;
    void *comparisons; /* a tsearch() tree, by scope and counter */
};

static void start_cell(struct sheet *sheet)
{
    if (sheet->in_row)
        fputc(',', sheet->stream);
    sheet->in_row = true;
}

static void end_row(struct sheet *sheet)
{
    fputc('\n', sheet->stream);
    sheet->in_row = false;
}

static void put_text(struct sheet *sheet, const char *text)
{
    start_cell(sheet);
    char *safe = tare_text_printable(text ? text : "");
    if (!safe) {
        sheet->out_of_memory = true;
        return;
    }
    /* A spreadsheet would run it as a formula. Some split cells at semicolons, whatever the file.
     */
    bool is_formula = strspn(safe + strspn(safe, " "), "=+-@") > 0;
    const char *quote = strpbrk(safe, ",\";") ? "\"" : "";
    fprintf(sheet->stream, "%s%s", quote, is_formula ? "'" : "");
    for (const char *at = safe; *at; at++) {
        if (*at == '"')
            fputc('"', sheet->stream);
        fputc(*at, sheet->stream);
    }
    fputs(quote, sheet->stream);
    free(safe);
}

static void put_integer(struct sheet *sheet, int64_t value)
{
    start_cell(sheet);
    if (value != TARE_ABSENT)
        fprintf(sheet->stream, "%" PRId64, value);
}

static void put_number(struct sheet *sheet, double value)
{
    start_cell(sheet);
    if (isfinite(value))
        fprintf(sheet->stream, "%.15g", value);
}

static void put_blanks(struct sheet *sheet, int count)
{
    while (count-- > 0)
        start_cell(sheet);
}

/* To be freed. It starts below the command, and a very deep one keeps only its end. */
static char *path_of(struct sheet *sheet, const struct tare_scope *scope)
{
    const char *names[MAX_PATH_NAMES + 1] = {scope->name};
    size_t count = 1, size;
    for (const struct tare_scope *up = scope->parent;
         up && up->kind != TARE_KIND_COMMAND && count <= MAX_PATH_NAMES; up = up->parent, count++)
        names[count] = count < MAX_PATH_NAMES ? up->name : "...";
    char *path = NULL;
    FILE *stream = open_memstream(&path, &size);
    while (stream && count-- > 0)
        fprintf(stream, "%s%s", names[count], count ? "/" : "");
    sheet->out_of_memory |= !stream || fclose(stream) != 0 || !path;
    return path;
}

/* The ids of the warnings on this scope or on the whole profile. */
static struct tare_label warnings_of(const struct tare_profile *profile,
                                     const struct tare_scope *scope)
{
    struct tare_label list = {""};
    TARE_FOR_EACH (finding, finding, profile)
        if (finding->severity == TARE_SEVERITY_WARNING &&
            (!finding->scope || finding->scope == scope) && !strstr(list.text, finding->id))
            list = tare_label("%s%s%s", list.text, *list.text ? " " : "", finding->id);
    return list;
}

static int by_subject(const void *left, const void *right)
{
    const struct tare_comparison *a = left, *b = right;
    return a->scope != b->scope ? a->scope->id - b->scope->id : strcmp(a->counter, b->counter);
}

static void put_comparison(struct sheet *sheet, struct tare_scope *scope, const char *key)
{
    if (sheet->profile->comparison_count == 0)
        return;
    struct tare_comparison subject = {.scope = scope, .counter = key};
    const struct tare_comparison *const *found = tfind(&subject, &sheet->comparisons, by_subject);
    if (!found) {
        put_blanks(sheet, 5);
        return;
    }
    put_integer(sheet, (*found)->baseline->id);
    put_number(sheet, (*found)->change_percent);
    put_number(sheet, (*found)->low);
    put_number(sheet, (*found)->high);
    put_text(sheet, tare_verdict_names[(*found)->verdict]);
}

static void put_spread(struct sheet *sheet, const struct tare_spread *spread)
{
    const double figures[] = {spread->mean,   spread->stddev, spread->min,
                              spread->median, spread->p99,    spread->max};
    for (size_t i = 0; i < TARE_COUNT_OF(figures); i++)
        put_number(sheet, figures[i]);
}

static void put_scope(struct sheet *sheet, const struct tare_scope *scope, const char *path)
{
    put_integer(sheet, scope->id);
    put_integer(sheet, scope->parent ? scope->parent->id : TARE_ABSENT);
    put_text(sheet, tare_scope_kind_name(scope));
    put_text(sheet, path);
    put_integer(sheet, scope->count);
    put_integer(sheet, scope->start);
    put_integer(sheet, scope->end);
}

static void put_counter(struct sheet *sheet, const struct tare_counter *counter)
{
    put_text(sheet, counter->key);
    put_text(sheet, counter->event);
    put_text(sheet, tare_privilege_names[counter->privilege]);
    put_text(sheet, tare_counter_names(counter).covers);
    put_text(sheet, tare_counter_names(counter).source);
    put_text(sheet, tare_counter_names(counter).status);
    put_text(sheet, tare_counter_names(counter).unit);
    put_integer(sheet, counter->total);
    put_spread(sheet, &counter->spread);
    put_integer(sheet, counter->self);
    put_integer(sheet, counter->raw);
    put_number(sheet, counter->overhead);
    put_integer(sheet, counter->low);
    put_integer(sheet, counter->high);
    put_number(sheet, counter->coverage);
    put_integer(sheet, counter->breakdown.regions);
    put_integer(sheet, counter->breakdown.probes);
    put_integer(sheet, counter->breakdown.outside);
    put_text(sheet, counter->reason);
}

static void put_metric(struct sheet *sheet, const struct tare_scope *scope,
                       const struct tare_metric *metric)
{
    const struct tare_counter *input =
        metric->beside ? tare_counter_find(scope, metric->beside) : NULL;
    put_text(sheet, metric->key);
    put_text(sheet, metric->formula);
    put_text(sheet, input ? tare_privilege_names[input->privilege] : NULL);
    put_text(sheet, input ? tare_counter_names(input).covers : NULL);
    put_text(sheet, "metric");
    put_text(sheet, tare_metric_status_name(metric));
    put_text(sheet, metric->unit);
    put_number(sheet, metric->value);
    put_spread(sheet, &metric->spread);
    put_blanks(sheet, 9);
    put_text(sheet, metric->reason);
}

static void put_scope_rows(struct sheet *sheet, struct tare_scope *scope)
{
    char *path = path_of(sheet, scope);
    struct tare_label warnings = warnings_of(sheet->profile, scope);
    for (size_t i = 0; i < scope->counter_count + scope->metric_count; i++) {
        const struct tare_counter *counter = i < scope->counter_count ? scope->counters[i] : NULL;
        const struct tare_metric *metric =
            counter ? NULL : scope->metrics[i - scope->counter_count];
        put_scope(sheet, scope, path);
        if (counter)
            put_counter(sheet, counter);
        else
            put_metric(sheet, scope, metric);
        put_text(sheet, warnings.text);
        put_comparison(sheet, scope, counter ? counter->key : metric->key);
        end_row(sheet);
    }
    free(path);
}

static void keep(void *comparison)
{
    (void)comparison;
}

static void put_summary(struct sheet *sheet)
{
    const struct tare_profile *profile = sheet->profile;
    TARE_FOR_EACH (comparison, comparison, profile)
        sheet->out_of_memory |= !tsearch(comparison, &sheet->comparisons, by_subject);
    fprintf(
        sheet->stream,
        "id,parent,kind,scope,count,start,end,counter,event,privilege,covers,source,status,unit,"
        "total,mean,stddev,min,median,p99,max,self,raw,overhead,low,high,coverage,"
        "regions,probes,outside,reason,warnings%s\n",
        profile->comparison_count ? ",baseline,change_percent,change_low,change_high,verdict" : "");
    TARE_FOR_EACH (scope, scope, profile)
        put_scope_rows(sheet, scope);
    tdestroy(sheet->comparisons, keep);
}

static bool is_traced(const struct tare_scope *scope)
{
    return scope->kind == TARE_KIND_REGION && scope->call_count > 0;
}

struct column {
    const char *key;
    bool is_metric;
    /* In the scope being written. */
    const struct tare_counter *counter;
    bool is_bound;
    struct tare_call_metric metric;
};

struct columns {
    struct column items[MAX_CALL_COLUMNS];
    size_t count;
};

static void add_column(struct columns *columns, const char *key, bool is_metric)
{
    for (size_t i = 0; i < columns->count; i++)
        if (strcmp(columns->items[i].key, key) == 0)
            return;
    if (columns->count < MAX_CALL_COLUMNS)
        columns->items[columns->count++] = (struct column){.key = key, .is_metric = is_metric};
}

static void put_call_rows(struct sheet *sheet, const struct tare_scope *scope,
                          struct columns *columns)
{
    struct column *end = columns->items + columns->count;
    for (struct column *column = columns->items; column < end; column++) {
        const struct tare_metric *metric =
            column->is_metric ? tare_metric_find(scope, column->key) : NULL;
        column->counter = column->is_metric ? NULL : tare_counter_find(scope, column->key);
        column->is_bound = metric && tare_call_metric_bind(&column->metric, scope, metric);
    }
    char *path = path_of(sheet, scope);
    for (const struct tare_call *call = scope->calls; call < scope->calls + scope->call_count;
         call++) {
        put_integer(sheet, scope->id);
        put_text(sheet, path);
        put_integer(sheet, call - scope->calls + 1);
        put_text(sheet, call->track);
        put_integer(sheet, call->start);
        put_integer(sheet, call->end);
        for (const struct column *column = columns->items; column < end; column++) {
            if (column->counter)
                put_integer(sheet, tare_row_value(&call->values, column->counter));
            else
                put_number(sheet, column->is_bound
                                      ? tare_call_metric_value(&column->metric, &call->values)
                                      : NAN);
        }
        end_row(sheet);
    }
    free(path);
}

static void put_calls(struct sheet *sheet)
{
    struct columns *columns = calloc(1, sizeof *columns);
    if (!columns) {
        sheet->out_of_memory = true;
        return;
    }
    TARE_FOR_EACH (scope, scope, sheet->profile) {
        for (size_t j = 0; is_traced(scope) && j < scope->counter_count; j++)
            add_column(columns, scope->counters[j]->key, false);
        for (size_t j = 0; is_traced(scope) && j < scope->metric_count; j++)
            add_column(columns, scope->metrics[j]->key, true);
    }
    fputs("id,scope,call,thread,start,end", sheet->stream);
    sheet->in_row = true;
    for (size_t i = 0; i < columns->count; i++)
        put_text(sheet, columns->items[i].key);
    end_row(sheet);
    for (size_t i = 0; i < sheet->profile->scope_count; i++)
        if (is_traced(sheet->profile->scopes[i]))
            put_call_rows(sheet, sheet->profile->scopes[i], columns);
    free(columns);
}

int tare_write_csv(const struct tare_profile *profile, FILE *stream)
{
    struct sheet sheet = {.stream = stream, .profile = profile};
    bool traced = false;
    TARE_FOR_EACH (scope, scope, profile)
        traced |= is_traced(scope);
    if (traced && profile->comparison_count == 0)
        put_calls(&sheet);
    else
        put_summary(&sheet);
    return sheet.out_of_memory ? tare_fail(ENOMEM, "out of memory while writing CSV") : 0;
}
