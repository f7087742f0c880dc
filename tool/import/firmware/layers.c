/* A group's layers, distinct by position, and their sums by operator. */
#include "import/firmware/firmware.h"

#include "analysis/layers/layers.h"
#include "base/name_table.h"
#include "model/summary.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 64 };

/* A layer or an operator. */
struct row {
    struct tare_scope *scope;
    struct tare_counter *counters[TARE_LOG_COUNTERS]; /* NULL for those without numbers */
    const char *tag;
    struct row *parent, *summary;
    int depth;
    int64_t layers, seen;           /* of an operator: in the model, and in the run at hand */
    int64_t sum[TARE_LOG_COUNTERS]; /* of an operator, in the run at hand */
};

struct builder {
    struct tare_profile *profile;
    struct tare_scope *command;
    const struct tare_log_group *group;
    const struct tare_log_run *first;
    struct tare_log_view views[TARE_LOG_COUNTERS];
    struct row *layers, *operators;
    size_t operator_count;
};

static void add_row(const struct builder *builder, struct row *row, enum tare_kind kind)
{
    struct tare_scope *parent = row->parent ? row->parent->scope : builder->command;
    row->scope =
        tare_scope_add(builder->profile, parent, kind, row->tag ? row->tag : "(lost line)");
    for (size_t i = 0; i < builder->first->counter_count; i++) {
        struct tare_log_cost cost = builder->first->counters[i].layer;
        if (builder->views[i].identity.key)
            row->counters[i] = tare_log_add_counter(
                builder->profile, row->scope, builder->views[i],
                kind == TARE_KIND_LAYER ? cost : (struct tare_log_cost){NAN, NAN});
    }
}

static void add_layers(const struct builder *builder)
{
    for (int64_t i = 0; i < builder->group->layer_count; i++) {
        const struct tare_log_layer *layer = builder->group->layers[i];
        struct row *row = &builder->layers[i];
        row->tag = layer ? layer->tag : NULL;
        row->parent = layer && layer->parent >= 0 ? &builder->layers[layer->parent] : NULL;
        if (row->parent && row->parent->depth == DEEPEST)
            row->parent = row->parent->parent;
        row->depth = row->parent ? row->parent->depth + 1 : 0;
        if (builder->first->format == TARE_LOG_TFLM_BY_TAG)
            continue;
        add_row(builder, row, TARE_KIND_LAYER);
        if (row->scope)
            row->scope->details.index = i;
    }
}

/* In the order of their first layers. */
static void add_operators(struct builder *builder)
{
    struct tare_name_table tags = {0};
    for (int64_t i = 0; i < builder->group->layer_count; i++) {
        struct row *layer = &builder->layers[i];
        if (!layer->tag)
            continue;
        uint32_t number = tare_name_number(&tags, layer->tag, strlen(layer->tag));
        if (number == TARE_NO_NAME) {
            builder->profile->incomplete = true;
            break;
        }
        layer->summary = &builder->operators[number];
        layer->summary->tag = layer->tag;
        layer->summary->layers++;
    }
    builder->operator_count = tags.count;
    tare_name_table_free(&tags);
    for (size_t i = 0; i < builder->operator_count; i++) {
        struct row *row = &builder->operators[i];
        add_row(builder, row, TARE_KIND_OPERATOR);
        if (row->scope && builder->first->format != TARE_LOG_TFLM_BY_TAG)
            row->scope->details.layer_count = row->layers;
    }
}

static void add_samples(const struct builder *builder, struct row *row, const int64_t *values)
{
    for (size_t i = 0; i < builder->first->counter_count; i++)
        if (row->counters[i] && values[i] == TARE_ABSENT)
            return;
    for (size_t i = 0; i < builder->first->counter_count; i++)
        tare_sample_add(builder->profile, row->counters[i], values[i]);
    if (row->scope)
        row->scope->count++;
}

/* Each run's clock starts at 0, so one run's timeline stands for all. */
static void add_timeline(const struct builder *builder, const struct row *row,
                         const struct tare_log_layer *layer, const int64_t *values)
{
    int64_t start = tare_log_scale(layer->start, builder->views[0].scale);
    int64_t end = tare_log_scale(layer->end, builder->views[0].scale);
    if (!row->scope || row->scope->call_count || !row->counters[0] || start < 0 || end < start)
        return;
    struct tare_call *call = tare_call_add(builder->profile, row->scope);
    if (!call)
        return;
    row->scope->start = call->start = start;
    row->scope->end = call->end = end;
    row->scope->clock = builder->command->clock = builder->views[0].identity.unit;
    call->track = "cpu";
    for (size_t i = 0; i < builder->first->counter_count; i++)
        if (row->counters[i])
            call->values.values[row->counters[i]->index] = values[i];
}

/* An operator sums its layers without those inside them, so that operators add up. */
static void add_layer(const struct builder *builder, const struct tare_log_layer *layer)
{
    struct row *row = &builder->layers[layer->index];
    if (!row->summary)
        return;
    struct row *around = row->parent ? row->parent->summary : NULL;
    int64_t values[TARE_LOG_COUNTERS];
    for (size_t i = 0; i < builder->first->counter_count; i++) {
        values[i] = tare_log_scale(layer->net[i], builder->views[i].scale);
        row->summary->sum[i] = tare_add_or_absent(row->summary->sum[i], values[i]);
        if (around)
            around->sum[i] = tare_add_or_absent(around->sum[i], tare_log_scale(values[i], -1));
    }
    row->summary->seen++;
    add_samples(builder, row, values);
    if (layer->doubt && row->counters[0] && values[0] != TARE_ABSENT) {
        struct tare_bounds bounds;
        tare_bound(&bounds, layer->net[0], layer->doubt);
        tare_log_add_bounds(row->counters[0], bounds, builder->views[0].scale);
    }
    add_timeline(builder, row, layer, values);
    if (layer->net[0] == TARE_ABSENT && row->scope)
        tare_finding_add(builder->profile, TARE_FINDING_LAYER_NEVER_ENDED, builder->command,
                         "An event that never ended is not counted: %s.",
                         builder->profile->finding_count < 100 ? layer->tag : "several");
}

static void end_operator_run(const struct builder *builder, const struct row *layer)
{
    struct row *row = layer ? layer->summary : NULL;
    if (!row)
        return;
    if (row->seen == row->layers)
        add_samples(builder, row, row->sum);
    row->seen = 0;
    memset(row->sum, 0, sizeof row->sum);
}

static void add_run(const struct builder *builder, const struct tare_log_run *run)
{
    for (const struct tare_log_layer *layer = run->last_layer; layer; layer = layer->previous)
        add_layer(builder, layer);
    for (const struct tare_log_layer *layer = run->last_layer; layer; layer = layer->previous) {
        end_operator_run(builder, &builder->layers[layer->index]);
        end_operator_run(builder, builder->layers[layer->index].parent);
    }
}

static void summarize(const struct builder *builder, const struct row *row)
{
    for (size_t i = 0; i < builder->first->counter_count; i++) {
        if (row->counters[i] && !row->counters[i]->sample_count)
            tare_counter_withhold(builder->profile, row->counters[i],
                                  row->tag ? "it did not end, or a line of it is damaged"
                                           : "its line is damaged");
        tare_counter_summarize(builder->profile, row->counters[i]);
    }
}

/* Only if every run has every layer can their sum be set against the total. */
static void account_for_total(const struct builder *builder)
{
    for (int64_t i = 0; i < builder->group->layer_count; i++)
        if (!builder->layers[i].scope || builder->layers[i].scope->count != builder->command->count)
            return;
    if (!builder->group->all_layers_seen)
        return;
    tare_layers_audit(builder->profile, builder->command);
    builder->command->details.outside_layers = tare_run_outside_layers(builder->command);
}

static void build(struct builder *builder)
{
    add_layers(builder);
    add_operators(builder);
    for (size_t i = 0; i < builder->group->run_count; i++)
        add_run(builder, builder->group->runs[i]);
    for (int64_t i = 0; i < builder->group->layer_count; i++)
        summarize(builder, &builder->layers[i]);
    for (size_t i = 0; i < builder->operator_count; i++)
        summarize(builder, &builder->operators[i]);
    account_for_total(builder);
}

void tare_log_add_layers(struct tare_profile *profile, struct tare_scope *command,
                         const struct tare_log_group *group)
{
    size_t count = (size_t)group->layer_count;
    if (count == 0)
        return;
    struct builder builder = {.profile = profile,
                              .command = command,
                              .group = group,
                              .first = group->runs[0],
                              .layers = calloc(count, sizeof(struct row)),
                              .operators = calloc(count, sizeof(struct row))};
    for (size_t i = 0; i < builder.first->counter_count; i++) {
        builder.views[i] = tare_log_view(builder.first, i);
        builder.views[i].scale *= builder.first->layer_tick;
    }
    if (builder.layers && builder.operators)
        build(&builder);
    else
        profile->incomplete = true;
    free(builder.layers);
    free(builder.operators);
}
