/* How the cost of a family of commands or benchmarks grows with their parameter. */
#include "analysis/compare/counters.h"
#include "output/comparison/view.h"

#include <string.h>

enum { MOST_POINTS = 256 };

struct point {
    double value, cost;
};

static bool is_point(const struct tare_scope *scope)
{
    return scope->details.family && scope->details.parameter && scope->details.parameter_value > 0;
}

static bool are_kin(const struct tare_scope *a, const struct tare_scope *b)
{
    return is_point(b) && a->parent == b->parent && !strcmp(a->details.family, b->details.family);
}

/* By least squares, on logarithms. */
static struct tare_label power_of(const struct point *points, size_t count, const char *parameter)
{
    double mean = 0, across = 0, along = 0;
    for (size_t i = 0; i < count; i++)
        mean += log(points[i].value) / (double)count;
    for (size_t i = 0; i < count; i++) {
        along += pow(log(points[i].value) - mean, 2);
        across += (log(points[i].value) - mean) * log(points[i].cost);
    }
    return along > 1e-12
               ? tare_label("%.32s^%.2f", parameter, round(100 * across / along) / 100 + 0.0)
               : (struct tare_label){""};
}

/* In ascending order. Gives 0 unless `scope` is the first of its family. */
static size_t gather(const struct tare_profile *profile, const struct tare_scope *scope,
                     const char *key, struct point *points)
{
    size_t count = 0;
    TARE_FOR_EACH (scope, kin, profile) {
        if (!are_kin(scope, kin))
            continue;
        if (kin->id < scope->id)
            return 0;
        const struct tare_counter *counter = tare_counter_find(kin, key);
        if (!tare_counter_has_number(counter) || !(tare_typical(kin, counter) > 0) ||
            count == MOST_POINTS)
            continue;
        size_t at = count++;
        for (; at > 0 && points[at - 1].value > kin->details.parameter_value; at--)
            points[at] = points[at - 1];
        points[at] = (struct point){kin->details.parameter_value, tare_typical(kin, counter)};
    }
    return count;
}

void tare_view_growth(const struct tare_view *view)
{
    struct tare_document *document = view->document;
    bool begun = false;
    TARE_FOR_EACH (scope, scope, view->profile) {
        const struct tare_counter *lead =
            is_point(scope) ? tare_scope_lead(view->profile, scope) : NULL;
        struct point points[MOST_POINTS];
        size_t count = lead ? gather(view->profile, scope, lead->key, points) : 0;
        if (count < 2)
            continue;
        if (!begun) {
            tare_table_begin(document, "nRRll");
            tare_table_header(document, "growth|values");
            tare_table_cell(document, TARE_STYLE_FAINT, "%s %s", tare_typical_name(lead),
                            lead->key);
            tare_table_header(document, "fits|upper half");
        }
        begun = true;
        const char *parameter = scope->details.parameter;
        tare_table_row(document);
        tare_table_text(document, scope->details.family);
        tare_table_cell(document, TARE_STYLE_PLAIN, "%s … %s",
                        tare_number(points[0].value, TARE_UNIT_COUNT).text,
                        tare_number(points[count - 1].value, TARE_UNIT_COUNT).text);
        tare_table_cell(document, TARE_STYLE_PLAIN, "%s … %s",
                        tare_view_value(view, points[0].cost, lead->unit).text,
                        tare_view_value(view, points[count - 1].cost, lead->unit).text);
        tare_table_text(document, power_of(points, count, parameter).text);
        /* A cost of starting flattens the low end. */
        if (count > 2)
            tare_table_text(document,
                            power_of(points + count / 2, count - count / 2, parameter).text);
    }
    if (begun)
        tare_table_end(document);
}
