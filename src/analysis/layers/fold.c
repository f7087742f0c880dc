/* Sums a device's records into rows: one view of them by layer, record, engine or operator. */
#include "analysis/layers/fold.h"

#include "analysis/layers/layers.h"
#include "analysis/layers/roofline.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_MAX_ROWS = 10000,
    /* A fused record is a call of each of its layers. Past this many, engines hold the calls, so
     * that there is only one for each record. */
    MAX_SHARED_CALLS = 250000,
    /* Past this many layers their names fill the memory, and calls keep only their times. */
    MAX_LAYERS_WITH_CALL_VALUES = 500000,
    /* Rows times runs. Past it, and twice the records, samples would be nearly all zeros. */
    MAX_SAMPLES = 100000,
};

/* A key is the number of a layer, record, engine or name. The last key stands for none. */
struct view {
    enum tare_kind kind;
    bool holds_calls;
    size_t key_count;
    uint32_t *row_of_key;
    struct tare_fold_row *rows;
    size_t row_count;
};

struct candidate {
    int64_t time;
    uint32_t key, place;
};

const char *tare_fold_text(struct tare_fold *fold, const struct tare_name_table *table,
                           uint32_t number)
{
    if (number == TARE_NO_NAME)
        return NULL;
    const char **texts = table == &fold->device->names     ? fold->name_texts
                         : table == &fold->device->engines ? fold->engine_texts
                                                           : fold->layer_texts;
    if (!texts[number])
        texts[number] = tare_profile_text(fold->profile, tare_name_text(table, number));
    return texts[number];
}

/* The keys that one record goes to, with their weights. */
static struct tare_members keys_of(const struct tare_fold *fold, const struct view *view,
                                   size_t index, struct tare_member *only)
{
    const struct tare_stored_record *record = tare_device_record(fold->device, index);
    if (view->kind == TARE_KIND_LAYER && record->layers != TARE_NO_NAME)
        return tare_record_members(fold->device, record, only);
    if (view->kind == TARE_KIND_LAYER)
        only->layer = view->key_count - 1;
    else if (view->kind == TARE_KIND_RECORD)
        only->layer = index;
    else if (view->kind == TARE_KIND_ENGINE)
        only->layer = record->engine;
    else if (record->work == TARE_WORK_HOST && record->layers == TARE_NO_NAME)
        only->layer = TARE_NO_NAME; /* a call of the GPU's runtime, outside any operator */
    else
        only->layer = record->name;
    return (struct tare_members){only, only->layer != TARE_NO_NAME};
}

static const char *name_of_key(const struct tare_fold *fold, const struct view *view, uint32_t key)
{
    const struct tare_device *device = fold->device;
    if (key == view->key_count - 1)
        return TARE_UNCLASSIFIED;
    if (view->kind == TARE_KIND_LAYER)
        return tare_name_text(&device->layers, key);
    if (view->kind == TARE_KIND_ENGINE)
        return tare_name_text(&device->engines, key);
    if (view->kind == TARE_KIND_OPERATOR)
        return tare_name_text(&device->names, key);

    const struct tare_stored_record *record = tare_device_record(device, key);
    struct tare_member only;
    struct tare_members layers = tare_record_members(device, record, &only);
    if (record->name != TARE_NO_NAME)
        return tare_name_text(&device->names, record->name);
    return layers.count ? tare_name_text(&device->layers, layers.items[0].layer) : "record";
}

/* Lists the keys in use, as they first appear, with their time. */
static size_t list_candidates(const struct tare_fold *fold, struct view *view,
                              struct candidate *candidates)
{
    uint32_t count = 0, *place = view->row_of_key;
    memset(place, 0xff, view->key_count * sizeof *place);
    for (size_t i = 0; i < fold->device->record_count; i++) {
        int64_t time = tare_device_record(fold->device, i)->amounts[TARE_AMOUNT_TIME];
        struct tare_member only;
        struct tare_members keys = keys_of(fold, view, i, &only);
        for (size_t k = 0; k < keys.count; k++) {
            uint32_t key = (uint32_t)keys.items[k].layer;
            if (key == view->key_count - 1) {
                place[key] = 0;
                continue;
            }
            if (place[key] == TARE_NO_NAME) {
                candidates[count] = (struct candidate){0, key, count};
                place[key] = count++;
            }
            candidates[place[key]].time += tare_member_share(keys, k, time);
        }
    }
    return count;
}

static int by_place(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return (a->place > b->place) - (a->place < b->place);
}

static int by_time(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return a->time == b->time ? by_place(left, right) : a->time < b->time ? 1 : -1;
}

static int by_name(const void *left, const void *right, void *table)
{
    const struct candidate *a = left, *b = right;
    return strverscmp(tare_name_text(table, a->key), tare_name_text(table, b->key));
}

static bool calls_are_bare(const struct tare_fold *fold)
{
    return fold->device->layers.count > MAX_LAYERS_WITH_CALL_VALUES;
}

/* A call has room for the counters that its scope has by then. */
static uint32_t add_row(struct tare_fold *fold, struct view *view, struct tare_scope *run,
                        const char *name)
{
    struct tare_scope *scope = tare_scope_add(fold->profile, run, view->kind, name);
    view->rows[view->row_count].scope = scope;
    if (scope && !calls_are_bare(fold))
        tare_fold_add_counters(fold, scope, 0);
    return (uint32_t)view->row_count++;
}

static bool make_rows(struct tare_fold *fold, struct view *view, struct tare_scope *run,
                      struct candidate *candidates)
{
    size_t count = list_candidates(fold, view, candidates);
    size_t most = fold->options->max_rows ?: DEFAULT_MAX_ROWS, kept = count < most ? count : most;
    if (count > kept) {
        qsort(candidates, count, sizeof *candidates, by_time);
        qsort(candidates, kept, sizeof *candidates, by_place);
    }
    if (view->kind == TARE_KIND_ENGINE)
        qsort_r(candidates, kept, sizeof *candidates, by_name, (void *)&fold->device->engines);

    view->rows = calloc(kept + 2, sizeof *view->rows);
    if (!view->rows)
        return false;
    for (size_t i = 0; i < kept; i++)
        view->row_of_key[candidates[i].key] =
            add_row(fold, view, run, name_of_key(fold, view, candidates[i].key));
    if (count > kept) {
        uint32_t others = add_row(fold, view, run, "others");
        view->rows[others].gathered = count - kept;
        for (size_t i = kept; i < count; i++)
            view->row_of_key[candidates[i].key] = others;
    }
    if (view->row_of_key[view->key_count - 1] != TARE_NO_NAME)
        view->row_of_key[view->key_count - 1] = add_row(fold, view, run, TARE_UNCLASSIFIED);
    return !fold->profile->incomplete;
}

static bool make_samples(const struct tare_fold *fold, struct tare_fold_row *rows, size_t count)
{
    size_t samples = count * fold->run_count;
    if (samples == 0 || (samples > MAX_SAMPLES && samples > 2 * fold->device->record_count))
        return true;
    for (size_t i = 0; i < count; i++) {
        rows[i].samples =
            calloc(fold->run_count, (fold->device->amount_count + 1) * sizeof(int64_t));
        if (!rows[i].samples)
            return false;
    }
    return true;
}

static void add_share(const struct tare_fold *fold, struct tare_fold_row *row,
                      const struct tare_stored_record *record, const int64_t *share)
{
    size_t count = fold->device->amount_count;
    uint32_t run = fold->run_places[record->run];
    int64_t *sample = row->samples && run != TARE_NO_NAME ? row->samples + run * (count + 1) : NULL;
    for (size_t i = 0; i < count; i++) {
        row->amounts[i] += share[i];
        if (sample)
            sample[i] += share[i];
    }
    if (row->latest == record)
        return;

    row->first = row->first ?: record;
    row->latest = record;
    row->records++;
    row->host_calls += record->work == TARE_WORK_HOST;
    for (size_t i = 0; i < count; i++)
        row->unshared[i] += (double)record->amounts[i];
    int64_t busy = tare_occupancy_add(&row->time, &fold->computing, record);
    if (sample)
        sample[count] += busy;
}

/* Looks at no more members than a row can name, so that a huge fusion is not quadratic. */
static void add_partners(const struct view *view, struct tare_fold_row *row,
                         struct tare_members keys)
{
    for (size_t k = 0; k < keys.count && !row->more_partners; k++) {
        uint32_t key = (uint32_t)keys.items[k].layer;
        size_t known = 0;
        while (known < row->partner_count && row->partners[known] != key)
            known++;
        bool is_new = known == row->partner_count && &view->rows[view->row_of_key[key]] != row;
        if (k > TARE_MAX_SHARED_WITH || (is_new && known == TARE_MAX_SHARED_WITH))
            row->more_partners = true;
        else if (is_new)
            row->partners[row->partner_count++] = key;
    }
}

static void add_call(struct tare_fold *fold, const struct tare_fold_row *row,
                     const struct tare_stored_record *record, uint32_t layer, const int64_t *share)
{
    const struct tare_device *device = fold->device;
    struct tare_call *call = tare_call_add(fold->profile, row->scope);
    if (!call)
        return;
    call->start = record->start;
    call->end = record->end;
    call->track = tare_fold_text(fold, &device->engines, record->engine);
    if ((row->scope->kind == TARE_KIND_ENGINE || row->gathered) && !calls_are_bare(fold))
        call->name = tare_fold_text(fold, &device->layers, layer);
    if (!call->name && (row->scope->kind != TARE_KIND_RECORD || row->gathered))
        call->name = tare_fold_text(fold, &device->names, record->name);
    for (size_t i = 0, place = 0; place < call->values.count; i++)
        if (device->counted >> i & 1)
            call->values.values[place++] = share[i];
}

static void add_record(struct tare_fold *fold, struct view *view, size_t index)
{
    const struct tare_stored_record *record = tare_device_record(fold->device, index);
    struct tare_member only_key, only_layer;
    struct tare_members keys = keys_of(fold, view, index, &only_key);
    struct tare_members layers = tare_record_members(fold->device, record, &only_layer);
    for (size_t k = 0; k < keys.count; k++) {
        struct tare_fold_row *row = &view->rows[view->row_of_key[keys.items[k].layer]];
        int64_t share[TARE_MAX_AMOUNTS];
        for (size_t i = 0; i < fold->device->amount_count; i++) {
            share[i] = tare_member_share(keys, k, record->amounts[i]);
            row->apportioned |= (unsigned)(keys.count > 1 && record->amounts[i]) << i;
        }
        if (keys.count > 1 && !(row->latest && row->latest->layers == record->layers))
            add_partners(view, row, keys);
        add_share(fold, row, record, share);
        if (view->holds_calls)
            add_call(fold, row, record, (uint32_t)layers.items[k].layer, share);
    }
}

static bool fold_view(struct tare_fold *fold, struct tare_scope *run, enum tare_kind kind,
                      size_t key_count, bool holds_calls)
{
    struct view view = {.kind = kind, .holds_calls = holds_calls, .key_count = key_count + 1};
    view.row_of_key = calloc(view.key_count, sizeof *view.row_of_key);
    struct candidate *candidates = calloc(view.key_count, sizeof *candidates);
    bool done = view.row_of_key && candidates && make_rows(fold, &view, run, candidates) &&
                (kind == TARE_KIND_RECORD || make_samples(fold, view.rows, view.row_count));
    free(candidates);

    for (size_t i = 0; done && i < fold->device->record_count; i++)
        add_record(fold, &view, i);
    for (size_t i = 0; i < view.row_count; i++) {
        if (done && calls_are_bare(fold))
            tare_fold_add_counters(fold, view.rows[i].scope, 0);
        if (done)
            tare_fold_finish_row(fold, &view.rows[i]);
        free(view.rows[i].samples);
    }
    free(view.rows);
    free(view.row_of_key);
    return done;
}

/* A run lasts until the work that it launched has ended. Runs with no record are left out. */
static bool measure_runs(struct tare_fold *fold)
{
    const struct tare_device *device = fold->device;
    int64_t *ends = fold->run_lengths = calloc(device->run_count + 1, sizeof *ends);
    fold->run_places = calloc(device->run_count + 1, sizeof *fold->run_places);
    if (!ends || !fold->run_places)
        return false;
    for (size_t i = 0; i <= device->run_count; i++)
        ends[i] = TARE_ABSENT;

    struct tare_union outside = {0};
    for (size_t i = 0; i < device->record_count; i++) {
        const struct tare_stored_record *record = tare_device_record(device, i);
        if (record->run == 0)
            tare_union_add(&outside, record->start, record->end);
        else if (record->end > ends[record->run])
            ends[record->run] = record->end;
    }
    fold->length = fold->outside_runs = outside.length;
    for (size_t i = 0; i <= device->run_count; i++) {
        fold->run_places[i] = ends[i] == TARE_ABSENT ? TARE_NO_NAME : (uint32_t)fold->run_count;
        if (ends[i] == TARE_ABSENT)
            continue;
        struct tare_time_range run = device->runs[i - 1];
        int64_t length = (ends[i] > run.end ? ends[i] : run.end) - run.start;
        fold->run_lengths[fold->run_count++] = length;
        if (__builtin_add_overflow(fold->length, length, &fold->length))
            fold->length = INT64_MAX;
    }
    return true;
}

static bool fold_run(struct tare_fold *fold, struct tare_scope *run, size_t *shares)
{
    const struct tare_device *device = fold->device;
    struct tare_fold_row whole = {.scope = run};
    if (!make_samples(fold, &whole, 1))
        return false;
    for (size_t i = 0; i < device->record_count; i++) {
        const struct tare_stored_record *record = tare_device_record(device, i);
        struct tare_member only;
        *shares += tare_record_members(device, record, &only).count ?: 1;
        add_share(fold, &whole, record, record->amounts);
    }
    fold->has_transfers = whole.time.transfer.started;
    fold->has_launches = whole.time.on_device.started;
    if (fold->run_count == 0)
        fold->length = whole.time.busy.end - whole.time.start;
    tare_fold_finish_run(fold, &whole);
    free(whole.samples);
    return true;
}

static bool fold_all(struct tare_fold *fold, struct tare_scope *run)
{
    const struct tare_device *device = fold->device;
    enum tare_level level = fold->options->level;
    size_t shares = 0;
    if (!tare_computing_find(&fold->computing, device) || !measure_runs(fold) ||
        !fold_run(fold, run, &shares))
        return false;

    size_t calls = level == TARE_LEVEL_LAYER ? shares : device->record_count;
    bool in_engines = level == TARE_LEVEL_ENGINE || calls > MAX_SHARED_CALLS;
    if (level == TARE_LEVEL_LAYER &&
        !fold_view(fold, run, TARE_KIND_LAYER, device->layers.count, !in_engines))
        return false;
    if (level == TARE_LEVEL_LAYER && tare_device_is_trace(device) &&
        !fold_view(fold, run, TARE_KIND_OPERATOR, device->names.count, false))
        return false;
    if (level == TARE_LEVEL_RECORD &&
        !fold_view(fold, run, TARE_KIND_RECORD, device->record_count, !in_engines))
        return false;
    return fold_view(fold, run, TARE_KIND_ENGINE, device->engines.count, in_engines);
}

int tare_device_fold_into(struct tare_device *device, const struct tare_fold_options *options,
                          struct tare_profile *profile)
{
    if (device->record_count == 0)
        return tare_fail(EINVAL, "there are no records");
    tare_name_table_shrink(&device->layers);
    tare_name_table_shrink(&device->fusions);
    tare_name_table_shrink(&device->names);
    tare_device_sort(device);

    struct tare_fold fold = {
        .profile = profile,
        .device = device,
        .options = options,
        .name_texts = calloc(device->names.count + 1, sizeof(char *)),
        .engine_texts = calloc(device->engines.count + 1, sizeof(char *)),
        .layer_texts = calloc(device->layers.count + 1, sizeof(char *)),
    };
    struct tare_scope *run =
        tare_scope_add(profile, NULL, TARE_KIND_COMMAND, options->name ?: "device");
    bool done =
        run && fold.name_texts && fold.engine_texts && fold.layer_texts && fold_all(&fold, run);
    if (done) {
        tare_layers_audit(profile, run);
        tare_roofline_apply(profile, run);
    }

    free(fold.computing.stretches);
    free(fold.run_lengths);
    free(fold.run_places);
    free(fold.name_texts);
    free(fold.engine_texts);
    free(fold.layer_texts);
    return done && !profile->incomplete ? 0 : tare_fail(ENOMEM, "out of memory for folding");
}
