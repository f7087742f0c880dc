/* Counts for each item of work, for the regions and benchmarks that said how many they did. */
#include "analysis/compare/comparisons.h"
#include "output/report/report.h"

#include <string.h>

enum { MOST_ROWS = 20, MOST_COUNTERS = 24 };

static bool has_items(const struct tare_scope *scope)
{
    return scope->details.items > 0 && !tare_is_of_interval(scope);
}

/* Gives how many counters moved in some scope with items. */
static size_t choose_counters(const struct tare_profile *profile, const char **keys)
{
    size_t count = 0;
    TARE_FOR_EACH (scope, scope, profile)
        TARE_FOR_EACH (counter, counter, scope)
            if (has_items(scope) && counter->total > 0 && count < MOST_COUNTERS &&
                strcmp(counter->event, "task-clock") != 0 &&
                tare_name_index(keys, counter->key) < 0)
                keys[count++] = counter->key;
    return count;
}

static void put_cell(struct tare_document *document, const struct tare_counter *counter,
                     double value, enum tare_unit unit)
{
    tare_table_number(document, counter ? counter->status : TARE_STATUS_MEASURED,
                      tare_number(value, unit));
}

static void put_row(struct tare_document *document, const struct tare_scope *scope,
                    const char *const *keys)
{
    const struct tare_counter *wall = tare_counter_find(scope, "wall-time");
    double items = (double)scope->details.items;
    tare_table_row(document);
    tare_table_text(document, scope->name);
    put_cell(document, NULL, items / tare_real(scope->count), TARE_UNIT_COUNT);
    put_cell(document, wall, wall && wall->total > 0 ? 1e9 * items / (double)wall->total : NAN,
             TARE_UNIT_COUNT);
    for (; *keys; keys++) {
        const struct tare_counter *counter = tare_counter_find(scope, *keys);
        put_cell(document, counter, counter ? tare_real(counter->total) / items : NAN,
                 counter ? counter->unit : TARE_UNIT_COUNT);
    }
}

void tare_report_items(struct tare_document *document, const struct tare_profile *profile)
{
    const char *keys[MOST_COUNTERS + 1] = {0};
    size_t count = choose_counters(profile, keys);
    if (count == 0)
        return;
    tare_table_begin(document,
                     tare_label("nrrr%.*s", (int)count - 1, "RRRRRRRRRRRRRRRRRRRRRRR").text);
    tare_table_header(document, "mean per item|items each|items/s");
    for (size_t i = 0; i < count; i++)
        tare_table_cell(document, TARE_STYLE_FAINT, "%s", keys[i]);
    size_t rows = 0, most = tare_screen_rows(document, MOST_ROWS);
    TARE_FOR_EACH (scope, scope, profile)
        if (has_items(scope) && rows++ < most)
            put_row(document, scope, keys);
    tare_table_end(document);
    tare_screen_note_rest(document, rows > most ? rows - most : 0, "more row");
}
