#include "experiment/rounds_values.h"

#include "analysis/compare/comparisons.h"
#include "analysis/compare/counters.h"
#include "base/error.h"
#include "model/merge.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct tare_rounds *tare_rounds_new(struct tare_rounds_options options)
{
    struct tare_rounds *rounds = calloc(1, sizeof *rounds);
    if (!rounds)
        return NULL;
    *rounds = (struct tare_rounds){
        .options = options,
        .merged = calloc((size_t)options.commands, sizeof(struct tare_profile *)),
        .memory = tare_profile_new(),
        .places = calloc(1, sizeof *rounds->places),
        .place_count = 1,
        .place_room = 1,
    };
    if (rounds->merged && rounds->memory && rounds->places)
        return rounds;
    tare_rounds_free(rounds);
    return NULL;
}

void tare_rounds_free(struct tare_rounds *rounds)
{
    if (!rounds)
        return;
    for (size_t i = 0; rounds->places && i < rounds->place_count; i++)
        for (struct tare_series *series = rounds->places[i].series; series; series = series->next)
            free(series->values);
    for (int i = 0; rounds->merged && i < rounds->options.commands; i++)
        tare_profile_free(rounds->merged[i]);
    tare_profile_free(rounds->memory);
    tare_name_table_free(&rounds->place_names);
    free(rounds->merged);
    free(rounds->layouts);
    free(rounds->places);
    free(rounds);
}

int tare_rounds_begin(struct tare_rounds *rounds, int layout)
{
    if (!tare_array_reserve(&rounds->layouts, &rounds->room, rounds->count + 1, sizeof(int)))
        return tare_no_memory();
    rounds->layouts[rounds->count++] = layout;
    return 0;
}

/* Gives 0 if memory ran out. */
static size_t place_named(struct tare_rounds *rounds, const char *name)
{
    uint32_t number = tare_name_number(&rounds->place_names, name, strlen(name));
    size_t place = (size_t)number + 1;
    if (number == TARE_NO_NAME || !tare_array_reserve(&rounds->places, &rounds->place_room,
                                                      place + 1, sizeof *rounds->places))
        return 0;
    if (place == rounds->place_count)
        rounds->places[rounds->place_count++] = (struct tare_place){0};
    return place;
}

static size_t place_of(struct tare_rounds *rounds, size_t parent, const struct tare_scope *scope)
{
    for (int namesakes = 0;; namesakes++) {
        char *name;
        if (asprintf(&name, "%zu %d %d %s", parent, scope->kind, namesakes, scope->name) < 0)
            return 0;
        size_t place = place_named(rounds, name);
        free(name);
        if (place == 0 || rounds->places[place].visit != rounds->visits)
            return place;
    }
}

size_t *tare_rounds_locate(struct tare_rounds *rounds, const struct tare_profile *profile)
{
    size_t *places = calloc(profile->scope_count + 1, sizeof *places);
    for (size_t i = 0; places && i < profile->scope_count; i++) {
        const struct tare_scope *scope = profile->scopes[i];
        if (!scope->parent) {
            rounds->visits++;
            continue;
        }
        size_t place = places[scope->id] = place_of(rounds, places[scope->parent->id], scope);
        if (place == 0) {
            free(places);
            return NULL;
        }
        rounds->places[place].visit = rounds->visits;
    }
    return places;
}

struct tare_series *tare_rounds_series(const struct tare_rounds *rounds, size_t place,
                                       const char *key)
{
    struct tare_series *series = rounds->places[place].series;
    while (series && strcmp(series->key, key) != 0)
        series = series->next;
    return series;
}

bool tare_rounds_note(struct tare_rounds *rounds, size_t place, const char *key, int command,
                      double value)
{
    struct tare_series *series = tare_rounds_series(rounds, place, key);
    if (!series) {
        series = tare_profile_alloc(rounds->memory, 1, sizeof *series);
        if (!series)
            return false;
        *series = (struct tare_series){.next = rounds->places[place].series,
                                       .key = tare_profile_text(rounds->memory, key)};
        rounds->places[place].series = series;
    }
    size_t commands = (size_t)rounds->options.commands;
    if (!tare_array_reserve(&series->values, &series->room, rounds->count * commands,
                            sizeof *series->values))
        return false;
    for (size_t i = series->rounds * commands; i < rounds->count * commands; i++)
        series->values[i] = NAN;
    series->rounds = rounds->count;
    series->values[(rounds->count - 1) * commands + (size_t)command] = value;
    return true;
}

static bool note_run(struct tare_rounds *rounds, int command, const struct tare_profile *run)
{
    size_t *places = tare_rounds_locate(rounds, run);
    bool noted = places != NULL;
    for (size_t i = 0; noted && i < run->scope_count; i++) {
        const struct tare_scope *scope = run->scopes[i];
        for (size_t j = 0; noted && j < scope->counter_count; j++) {
            const struct tare_counter *counter = scope->counters[j];
            if (tare_counter_has_number(counter))
                noted = tare_rounds_note(rounds, places[scope->id], counter->key, command,
                                         tare_runs_of(scope, counter).mean);
        }
    }
    free(places);
    return noted && !rounds->memory->incomplete;
}

int tare_rounds_add(struct tare_rounds *rounds, int command, struct tare_profile *run)
{
    int result = note_run(rounds, command, run) ? 0 : tare_no_memory();
    if (result == 0 && !rounds->merged[command]) {
        rounds->merged[command] = run;
        return 0;
    }
    if (result == 0)
        result = tare_profile_merge(rounds->merged[command], run);
    tare_profile_free(run);
    return result;
}

bool tare_rounds_drew_random(const struct tare_rounds *rounds)
{
    for (int i = 0; i < rounds->options.commands; i++)
        if (rounds->merged[i] && rounds->merged[i]->first_root->details.random == TARE_RANDOM_DRAWN)
            return true;
    return false;
}
