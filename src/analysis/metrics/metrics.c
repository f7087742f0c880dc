/* Tying formulas to counters, and working them out. */
#include "analysis/metrics/metrics.h"

#include "base/ascii.h"
#include "model/merge_counter.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_COUNTERS = 128, MAX_METRICS = 128, ANY_WINDOW = 0 };

static const unsigned char in_order[TARE_FORMULA_INPUTS] = {0, 1, 2, 3, 4, 5, 6, 7};

/* What formulas can draw on. */
struct supply {
    const struct tare_identity *counters;
    size_t count;
    bool unavailable[MAX_COUNTERS];
    int windows[MAX_COUNTERS], last_window;
};

/* Letter case aside, libpfm4 writes a colon where perf writes a dot. */
static int fold(char c)
{
    return c == ':' ? '.' : tare_lower(c);
}

/* What follows the input's name in `text`, or NULL if it does not start with it. */
static const char *after_name(const char *text, struct tare_formula_input input)
{
    for (size_t i = 0; i < input.size; i++)
        if (fold(text[i]) != fold(input.name[i]))
            return NULL;
    return text + input.size;
}

static bool is_modifier(const char *text)
{
    return text[0] == ':' && text[1] && !text[1 + strspn(text + 1, "ukh")];
}

static bool has_modifier(struct tare_formula_input input)
{
    size_t size = input.size;
    while (size > 0 && strchr("ukh", input.name[size - 1]))
        size--;
    return size > 0 && size < input.size && strchr(":/", input.name[size - 1]);
}

static bool answers_to(const struct tare_identity *counter, struct tare_formula_input input)
{
    const char *rest = after_name(counter->key, input);
    if (rest && *rest == '#') /* a copy, counted beside other events */
        rest += 1 + strspn(rest + 1, "0123456789");
    if (rest && (!*rest || is_modifier(rest)))
        return true;
    rest = counter->event ? after_name(counter->event, input) : NULL;
    return rest && !*rest;
}

/* Time passes whoever is running, so it goes with counts of any privilege. */
static bool is_timeless(const struct tare_identity *counter)
{
    return tare_unit_is_quantity(counter->unit);
}

static bool find_input(const struct supply *supply, struct tare_formula_input input,
                       enum tare_privilege privilege, bool available, int window,
                       unsigned char *place)
{
    bool pinned = has_modifier(input);
    for (size_t i = 0; i < supply->count; i++) {
        const struct tare_identity *counter = &supply->counters[i];
        if ((window == ANY_WINDOW || !supply->windows[i] || supply->windows[i] == window) &&
            (pinned || counter->privilege == privilege || is_timeless(counter)) &&
            !(available && supply->unavailable[i]) && answers_to(counter, input)) {
            *place = (unsigned char)i;
            return true;
        }
    }
    return false;
}

static bool may_combine(const struct tare_identity *a, const struct tare_identity *b)
{
    if ((a->source == TARE_SOURCE_SIMULATOR) != (b->source == TARE_SOURCE_SIMULATOR))
        return false;
    return is_timeless(a) || is_timeless(b) || a->covers == b->covers;
}

static bool obeys_rules(const struct tare_metric_definition *definition,
                        const struct tare_identity *first)
{
    unsigned unwanted =
        first->covers == TARE_COVERS_CPU ? TARE_METRIC_PER_TASK : TARE_METRIC_PER_CPU;
    unwanted |= first->unit != TARE_UNIT_NJ ? TARE_METRIC_ENERGY : 0;
    if (!definition->asked) {
        unwanted |= TARE_METRIC_ON_REQUEST;
        unwanted |= first->covers == TARE_COVERS_THREAD ? TARE_METRIC_NOT_THREAD : 0;
        unwanted |= first->privilege != TARE_PRIVILEGE_ALL ? TARE_METRIC_WHOLE_TIME : 0;
    }
    return !(definition->row.rules & unwanted);
}

static bool bind_in_window(const struct tare_metric_definition *definition,
                           const struct supply *supply, enum tare_privilege privilege,
                           bool available, int window, struct tare_bound_metric *bound)
{
    const struct tare_formula *formula = &definition->formula;
    if (formula->input_count == 0)
        return false;
    bound->formula = definition;
    bound->inputs = 0;
    for (size_t i = 0; i < formula->input_count; i++) {
        if (!find_input(supply, formula->inputs[i], privilege, available, window,
                        &bound->places[i]))
            return false;
        for (size_t j = 0; j < i; j++)
            if (!may_combine(&supply->counters[bound->places[i]],
                             &supply->counters[bound->places[j]]))
                return false;
        bound->inputs |= (uint64_t)1 << (bound->places[i] % 64);
    }
    return obeys_rules(definition, &supply->counters[bound->places[0]]);
}

/* Of an event's copies, it takes the one that was counted with the other inputs. */
static bool bind_definition(const struct tare_metric_definition *definition,
                            const struct supply *supply, enum tare_privilege privilege,
                            bool available, struct tare_bound_metric *bound)
{
    if (!bind_in_window(definition, supply, privilege, available, ANY_WINDOW, bound))
        return false;
    struct tare_bound_metric closer;
    for (int window = 1; window <= supply->last_window; window++)
        if (bind_in_window(definition, supply, privilege, available, window, &closer)) {
            *bound = closer;
            break;
        }
    return true;
}

/* Binds one key, whose alternatives run from `first` to `end`. The widest privilege gets the bare
 * key, and narrower ones a suffix. */
static size_t bind_key(const struct tare_metric_definition *first,
                       const struct tare_metric_definition *end, const struct supply *supply,
                       bool available, struct tare_bound_metric *bound, size_t room)
{
    static const char *const suffixes[] = {"", ":u", ":k"};
    size_t count = 0;
    for (size_t privilege = 0; privilege < TARE_COUNT_OF(suffixes) && count < room; privilege++) {
        const struct tare_metric_definition *definition = first;
        while (definition < end &&
               !bind_definition(definition, supply, (enum tare_privilege)privilege, available,
                                &bound[count]))
            definition++;
        /* A formula of times alone, or with its own modifiers, is the same at every privilege. */
        if (definition == end || (count > 0 && bound[count].inputs == bound[0].inputs))
            continue;
        snprintf(bound[count].key, sizeof bound->key, "%s%s", first->row.key,
                 count ? suffixes[privilege] : "");
        count++;
    }
    return count;
}

static size_t bind_all(const struct tare_metrics *metrics, const struct supply *supply,
                       struct tare_bound_metric *bound, size_t room)
{
    const struct tare_metric_definition *last = metrics->definitions + metrics->count;
    size_t count = 0;
    for (const struct tare_metric_definition *first = metrics->definitions, *end = first;
         first < last && count < room; first = end) {
        while (end < last && strcmp(end->row.key, first->row.key) == 0)
            end++;
        size_t added = bind_key(first, end, supply, true, bound + count, room - count);
        count += added ? added : bind_key(first, end, supply, false, bound + count, 1);
    }
    return count;
}

size_t tare_metrics_bind(const struct tare_metrics *metrics, const struct tare_identity *counters,
                         size_t count, struct tare_bound_metric *bound, size_t room)
{
    struct supply supply = {.counters = counters, .count = count < 64 ? count : 64};
    return bind_all(metrics ? metrics : tare_metrics_built_in(), &supply, bound, room);
}

double tare_metric_evaluate(const struct tare_bound_metric *metric, const double *values)
{
    const struct tare_metric_definition *definition = metric->formula;
    return tare_formula_evaluate(&definition->formula, values, metric->places);
}

static bool sum_window_rows(const struct tare_scope *scope,
                            const struct tare_counter *const *counters, size_t count, double *sums)
{
    bool found = false;
    memset(sums, 0, count * sizeof *sums);
    for (const struct tare_row *row = scope->windows; row < scope->windows + scope->window_count;
         row++) {
        size_t present = 0;
        while (present < count && tare_row_value(row, counters[present]) != TARE_ABSENT)
            present++;
        for (size_t i = 0; present == count && i < count; i++)
            sums[i] += (double)tare_row_value(row, counters[i]);
        found |= present == count;
    }
    return found;
}

static double share_counted(const struct tare_counter *counter)
{
    return counter->status == TARE_STATUS_ESTIMATED && !isnan(counter->coverage) ? counter->coverage
                                                                                 : 1;
}

/* Sums of `count` counters of a scope that were counted over the same stretch of time. False if
 * there is no such stretch. */
static bool window_sums(const struct tare_scope *scope, const struct tare_counter *const *counters,
                        size_t count, double *sums)
{
    bool together = true, have_totals = true;
    for (size_t i = 0; i < count; i++) {
        together &= counters[i]->window == counters[0]->window &&
                    share_counted(counters[i]) == share_counted(counters[0]);
        have_totals &= counters[i]->total != TARE_ABSENT;
    }
    if (!together)
        return scope->window_count && sum_window_rows(scope, counters, count, sums);
    /* A peak has no total, so it is set against the others' means. */
    for (size_t i = 0; i < count; i++)
        sums[i] = have_totals ? (double)counters[i]->total : counters[i]->spread.mean;
    return true;
}

static void withhold(struct tare_metric *metric, const char *reason)
{
    metric->status = TARE_STATUS_UNAVAILABLE;
    metric->reason = reason;
    metric->value = NAN;
    metric->spread = TARE_NO_SPREAD;
}

static void work_out(struct tare_profile *profile, const struct tare_scope *scope,
                     struct tare_metric *metric, const struct tare_formula *formula,
                     const struct tare_counter *const *inputs)
{
    /* What only a later release understands stays as that release left it. */
    bool is_later = metric->status == TARE_STATUS_LATER;
    for (size_t i = 0; i < formula->input_count; i++)
        is_later |= inputs[i]->status == TARE_STATUS_LATER || inputs[i]->unit == TARE_UNIT_LATER;
    if (is_later && isnan(metric->value))
        withhold(metric, "it needs a later tare");
    if (is_later)
        return;
    metric->status = TARE_STATUS_MEASURED;
    metric->reason = NULL;
    for (size_t i = 0; i < formula->input_count; i++) {
        if (inputs[i]->status == TARE_STATUS_UNAVAILABLE) {
            withhold(metric, tare_profile_printf(profile, "%s is unavailable", inputs[i]->key));
            return;
        }
        if (inputs[i]->status > metric->status)
            metric->status = inputs[i]->status;
    }
    double sums[TARE_FORMULA_INPUTS];
    if (!window_sums(scope, inputs, formula->input_count, sums)) {
        withhold(metric, "its events were never counted at the same time");
        return;
    }
    metric->value = tare_formula_evaluate(formula, sums, in_order);
    if (isnan(metric->value))
        withhold(metric, "its divisor is not above zero");
}

static void set_metric(struct tare_profile *profile, struct tare_scope *scope,
                       const struct tare_bound_metric *bound)
{
    const struct tare_metric_definition *definition = bound->formula;
    const struct tare_counter *inputs[TARE_FORMULA_INPUTS];
    const char *keys[TARE_FORMULA_INPUTS];
    for (size_t i = 0; i < definition->formula.input_count; i++) {
        inputs[i] = scope->counters[bound->places[i]];
        keys[i] = inputs[i]->key;
    }
    struct tare_metric *metric =
        tare_metric_find(scope, bound->key) ?: tare_metric_add(profile, scope, bound->key);
    char *formula = tare_formula_spell(&definition->formula, keys);
    if (metric && formula) {
        metric->unit = definition->row.unit;
        metric->formula = tare_profile_text(profile, formula);
        size_t beside = definition->row.rules & TARE_METRIC_BESIDE_LAST
                            ? definition->formula.input_count - 1
                            : 0;
        metric->beside = scope->counters[bound->places[beside]]->key;
        work_out(profile, scope, metric, &definition->formula, inputs);
        metric->details.asked |= definition->asked;
    }
    profile->incomplete |= !formula;
    free(formula);
}

/* Asking for a metric always gets an answer. */
static void explain_missing(const struct tare_metrics *metrics, struct tare_profile *profile,
                            struct tare_scope *scope)
{
    for (size_t i = 0; i < metrics->count; i++) {
        const struct tare_metric_row *row = &metrics->definitions[i].row;
        if (!metrics->definitions[i].asked || row->rules & TARE_METRIC_ONE_CPU ||
            tare_metric_find(scope, row->key))
            continue;
        struct tare_metric *metric = tare_metric_add(profile, scope, row->key);
        if (!metric)
            return;
        metric->unit = row->unit;
        withhold(metric, *row->formula ? "its events were not counted"
                                       : "tare has no top-down formula for this CPU");
        metric->details.asked = true;
    }
}

void tare_metrics_apply(const struct tare_metrics *metrics, struct tare_profile *profile)
{
    metrics = metrics ? metrics : tare_metrics_built_in();
    /* On the heap, since a program may write its profile from a thread with a small stack. */
    struct {
        struct tare_identity counters[MAX_COUNTERS];
        struct tare_bound_metric bound[MAX_METRICS];
    } *room = malloc(sizeof *room);
    profile->incomplete |= !room;
    for (size_t i = 0; room && i < profile->scope_count; i++) {
        struct tare_scope *scope = profile->scopes[i];
        struct supply supply = {.counters = room->counters};
        for (; supply.count < scope->counter_count && supply.count < MAX_COUNTERS; supply.count++) {
            const struct tare_counter *counter = scope->counters[supply.count];
            room->counters[supply.count] = tare_counter_identity(counter);
            supply.unavailable[supply.count] = counter->status == TARE_STATUS_UNAVAILABLE;
            supply.windows[supply.count] = counter->window;
        }
        supply.last_window =
            scope->window_count < MAX_COUNTERS ? (int)scope->window_count : MAX_COUNTERS;
        size_t count = bind_all(metrics, &supply, room->bound, MAX_METRICS);
        for (size_t j = 0; j < count; j++)
            set_metric(profile, scope, &room->bound[j]);
        if (scope->kind == TARE_KIND_COMMAND || scope->kind == TARE_KIND_REGION)
            explain_missing(metrics, profile, scope);
    }
    free(room);
}

bool tare_call_metric_bind(struct tare_call_metric *bound, const struct tare_scope *scope,
                           const struct tare_metric *metric)
{
    /* A metric beside no counter comes from elsewhere, and its formula is a description. */
    if (!metric->beside || !metric->formula ||
        tare_formula_parse(&bound->formula, metric->formula, NULL))
        return false;
    for (size_t i = 0; i < bound->formula.input_count; i++) {
        struct tare_formula_input input = bound->formula.inputs[i];
        bound->inputs[i] = NULL;
        TARE_FOR_EACH (counter, counter, scope) {
            const char *key = counter->key;
            if (strncmp(key, input.name, input.size) == 0 && !key[input.size])
                bound->inputs[i] = counter;
        }
        if (!bound->inputs[i])
            return false;
    }
    return true;
}

double tare_call_metric_value(const struct tare_call_metric *bound, const struct tare_row *row)
{
    double values[TARE_FORMULA_INPUTS];
    for (size_t i = 0; i < bound->formula.input_count; i++)
        values[i] = tare_real(tare_row_value(row, bound->inputs[i]));
    return tare_formula_evaluate(&bound->formula, values, in_order);
}

void tare_profile_settle(struct tare_profile *profile)
{
    TARE_FOR_EACH (scope, scope, profile) {
        TARE_FOR_EACH (counter, counter, scope)
            tare_counter_settle(profile, counter);
        TARE_FOR_EACH (metric, metric, scope) {
            struct tare_call_metric bound;
            if (tare_call_metric_bind(&bound, scope, metric))
                work_out(profile, scope, metric, &bound.formula, bound.inputs);
        }
    }
}

const char *tare_metric_label(const struct tare_metric *metric)
{
    size_t size = strcspn(metric->key, ":");
    for (size_t i = 0; i < TARE_METRIC_ROWS; i++)
        if (strncmp(tare_metric_rows[i].key, metric->key, size) == 0 &&
            !tare_metric_rows[i].key[size])
            return tare_metric_rows[i].label;
    return metric->key;
}
