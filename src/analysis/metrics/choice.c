#include "analysis/metrics/choice.h"

#include "base/error.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct tare_metrics built_in;

static void prepare_built_in(void)
{
    for (size_t i = 0; i < TARE_METRIC_ROWS; i++) {
        struct tare_metric_definition *definition = &built_in.definitions[built_in.count++];
        definition->row = tare_metric_rows[i];
        if (definition->row.needs != TARE_CPU_TSC && *definition->row.formula)
            tare_formula_parse(&definition->formula, definition->row.formula, NULL);
    }
}

const struct tare_metrics *tare_metrics_built_in(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_built_in);
    return &built_in;
}

static bool has_word(const char *words, const char *word)
{
    for (size_t size; *words; words += size + (words[size] == ' ')) {
        size = strcspn(words, " ");
        if (strncasecmp(words, word, size) == 0 && !word[size])
            return true;
    }
    return false;
}

static bool is_named(const struct tare_metric_row *row, const char *name)
{
    return !strcasecmp(name, row->key) || has_word(row->set, name) || !strcasecmp(name, "all");
}

static int ask_for(struct tare_metrics *metrics, const char *name)
{
    bool known = false;
    for (size_t i = 0; i < TARE_METRIC_ROWS; i++) {
        if (is_named(&tare_metric_rows[i], name))
            known = metrics->definitions[i].asked = true;
    }
    return known ? 0
                 : tare_fail(
                       EINVAL,
                       "unknown metric '%s': give a set (core, branch, cache, tlb, stalls, "
                       "topdown, power, memory, pcm, all), a metric such as ipc, or NAME=FORMULA",
                       name);
}

static char *trim(char *text)
{
    text += strspn(text, " \t");
    for (size_t size = strlen(text); size > 0 && strchr(" \t", text[size - 1]);)
        text[--size] = '\0';
    return text;
}

static int define_own(struct tare_metrics *metrics, const char *key, const char *text)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    if (!*key || key[strspn(key, allowed)] || strlen(key) > 48)
        return tare_fail(EINVAL, "metric '%s': a name is 1 to 48 letters, digits, _ - and .", key);
    for (size_t i = 0; i < metrics->count; i++)
        if (is_named(&metrics->definitions[i].row, key))
            return tare_fail(EINVAL, "metric '%s': that name is taken", key);
    if (metrics->count == TARE_COUNT_OF(metrics->definitions))
        return tare_fail(EINVAL, "at most %d metrics can be defined", TARE_MAX_OWN_METRICS);

    struct tare_metric_definition *definition = &metrics->definitions[metrics->count++];
    definition->row = (struct tare_metric_row){.key = key, .set = "", .unit = "", .formula = text};
    definition->asked = true;
    size_t place;
    const char *error = tare_formula_parse(&definition->formula, text, &place);
    if (error)
        return tare_fail(EINVAL, "metric '%s': %s, at column %zu of '%s'", key, error, place + 1,
                         text);
    return 0;
}

static int read_items(struct tare_metrics *metrics)
{
    for (char *item = metrics->items, *next; item; item = next) {
        char *end = item;
        for (bool bracketed = false; *end && (bracketed || *end != ','); end++)
            bracketed = *end == '[' || (bracketed && *end != ']');
        next = *end ? end + 1 : NULL;
        *end = '\0';

        char *formula = item;
        char *name = trim(strsep(&formula, "="));
        int result = formula ? define_own(metrics, name, trim(formula))
                     : *name ? ask_for(metrics, name)
                             : 0;
        if (result < 0)
            return result;
    }
    return 0;
}

/* The rate goes into the formula as a number, so that a stored profile says which was used. */
static int fill_in_tsc(struct tare_metrics *metrics, struct tare_cpu cpu)
{
    long mhz = 0;
    for (size_t i = 0; i < TARE_METRIC_ROWS && (cpu.traits & TARE_CPU_TSC); i++) {
        struct tare_metric_definition *definition = &metrics->definitions[i];
        const char *text = definition->row.formula, *tsc = strstr(text, "TSC");
        if (!definition->asked || !tsc)
            continue;
        mhz = mhz ? mhz : lround(1000 * cpu.tsc_ghz());
        char *filled;
        if (asprintf(&filled, "%.*s%ld.%03ld%s", (int)(tsc - text), text, mhz / 1000, mhz % 1000,
                     tsc + strlen("TSC")) < 0)
            return tare_no_memory();
        metrics->formulas[i] = filled;
        tare_formula_parse(&definition->formula, filled, NULL);
    }
    return 0;
}

static void fill_in_topdown(struct tare_metrics *metrics, unsigned traits)
{
    for (size_t i = 0; i < TARE_METRIC_ROWS; i++) {
        struct tare_metric_definition *definition = &metrics->definitions[i];
        const char *text =
            definition->asked ? tare_topdown_formula(definition->row.key, traits) : NULL;
        if (text)
            tare_formula_parse(&definition->formula, definition->row.formula = text, NULL);
    }
}

static bool ends_with(struct tare_formula_input input, const char *end)
{
    size_t size = strlen(end);
    return input.size >= size && strncmp(input.name + input.size - size, end, size) == 0;
}

static bool needs_no_counter(struct tare_formula_input input)
{
    return ends_with(input, "-time") || ends_with(input, "-clock") || ends_with(input, "-rss");
}

/* In a user's formula, a vendor's name keeps libpfm4's meaning, which suits this CPU. */
static void list_event(FILE *list, const char *before, struct tare_formula_input input,
                       const unsigned *traits)
{
    fputs(before, list);
    if (traits)
        tare_metric_event_spell(list, input.name, input.size, *traits);
    else
        fprintf(list, "%.*s", (int)input.size, input.name);
}

static void list_events(FILE *list, const struct tare_formula *formula, const unsigned *traits)
{
    size_t grouped = 0, listed = 0;
    for (size_t i = 0; i < formula->input_count; i++) {
        if (needs_no_counter(formula->inputs[i]))
            list_event(list, ",", formula->inputs[i], traits);
        else
            grouped++;
    }
    for (size_t i = 0; i < formula->input_count; i++)
        if (!needs_no_counter(formula->inputs[i]))
            list_event(list, grouped > 1 && listed++ == 0 ? ",{" : ",", formula->inputs[i], traits);
    if (grouped > 1)
        fputc('}', list);
}

static int find_events(struct tare_metrics *metrics, unsigned traits)
{
    size_t size;
    FILE *list = open_memstream(&metrics->events, &size);
    if (!list)
        return tare_no_memory();
    const char *served = "";
    for (size_t i = 0; i < metrics->count; i++) {
        const struct tare_metric_definition *definition = &metrics->definitions[i];
        if (!definition->asked || (definition->row.needs & ~traits) ||
            (definition->row.rules & TARE_METRIC_NOT_ZEN2 && traits & TARE_CPU_ZEN2) ||
            !strcmp(definition->row.key, served))
            continue;
        list_events(list, &definition->formula, i < TARE_METRIC_ROWS ? &traits : NULL);
        served = definition->row.key;
    }
    return fclose(list) == 0 && metrics->events ? 0 : tare_no_memory();
}

static int choose(struct tare_metrics *metrics, const char *text, struct tare_cpu (*find_cpu)(void))
{
    *metrics = *tare_metrics_built_in();
    if (!text)
        return 0;
    metrics->text = strdup(text);
    metrics->items = strdup(text);
    if (!metrics->text || !metrics->items)
        return tare_no_memory();
    int result = read_items(metrics);
    if (result < 0 || !find_cpu)
        return result;
    struct tare_cpu cpu = find_cpu();
    fill_in_topdown(metrics, cpu.traits);
    result = fill_in_tsc(metrics, cpu);
    return result < 0 ? result : find_events(metrics, cpu.traits);
}

int tare_metrics_choose(struct tare_metrics **metrics, const char *text,
                        struct tare_cpu (*find_cpu)(void))
{
    *metrics = calloc(1, sizeof **metrics);
    int result = *metrics ? choose(*metrics, text, find_cpu) : tare_no_memory();
    if (result < 0) {
        tare_metrics_free(*metrics);
        *metrics = NULL;
    }
    return result;
}

int tare_metrics_parse_stored(struct tare_metrics **metrics, const char *text)
{
    return tare_metrics_choose(metrics, text, NULL);
}

void tare_metrics_free(struct tare_metrics *metrics)
{
    if (!metrics)
        return;
    for (size_t i = 0; i < TARE_METRIC_ROWS; i++)
        free(metrics->formulas[i]);
    free(metrics->text);
    free(metrics->items);
    free(metrics->events);
    free(metrics);
}

const char *tare_metrics_text(const struct tare_metrics *metrics)
{
    return metrics && metrics->text ? metrics->text : "";
}

const char *tare_metrics_events(const struct tare_metrics *metrics)
{
    const char *list = metrics && metrics->events ? metrics->events : "";
    return list + (*list == ',');
}
