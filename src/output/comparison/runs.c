/* Each command by itself: its counters' spread, and a histogram. */
#include "base/utf8.h"
#include "output/comparison/view.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_BINS = 48, LEAST_RUNS_TO_DRAW = 5, LEAST_RUNS_TO_TRIM = 20 };
/* In a row with its figures, a histogram gets the columns that they leave. */
enum { LEAST_BINS = 10, SHORT_ROW = 84 };

int tare_view_number(const struct tare_view *view, const struct tare_scope *command)
{
    int number = 1;
    for (const struct tare_scope *root = view->profile->first_root; root && root != command;
         root = root->next_sibling)
        number++;
    return number;
}

struct tare_number tare_view_value(const struct tare_view *view, double value, enum tare_unit unit)
{
    static const char *const units[] = {"ns", "µs", "ms", "s", NULL};
    const char *chosen = view->profile->details.time_unit;
    int place = chosen && unit == TARE_UNIT_NS ? tare_name_index(units, chosen) : -1;
    if (place < 0 || !isfinite(value))
        return tare_number(value, unit);
    value /= pow(1000, place);
    double decimals = value == 0 ? 0 : 2 - floor(log10(fabs(value)));
    return tare_number_printf("%.*f %s", (int)fmin(fmax(decimals, 0), 12), value, chosen);
}

const char *tare_view_commit(const struct tare_scope *command)
{
    const struct tare_scope_details *details = &command->details;
    return details->commit && details->revision && strcmp(details->revision, ".") != 0
               ? details->commit
               : "";
}

static bool has_whole(const struct tare_scope *command, const char *event)
{
    TARE_FOR_EACH (counter, counter, command)
        if (counter->privilege == TARE_PRIVILEGE_ALL && strcmp(counter->event, event) == 0 &&
            tare_counter_has_number(counter))
            return true;
    return false;
}

bool tare_view_is_minor(const struct tare_view *view, const struct tare_scope *command,
                        const struct tare_counter *counter)
{
    const char *asked = view->profile->details.events, *event = counter->event;
    if (!strcmp(event, "user-time") || !strcmp(event, "system-time"))
        return tare_counter_find(command, "cpu-time") && !(asked && strstr(asked, event));
    /* The simulator takes each instruction as one fetch. */
    if (counter->source == TARE_SOURCE_SIMULATOR && !strcmp(event, "L1-icache-loads"))
        return !asked && tare_counter_find(command, "instructions:u");
    if (asked || view->is_diff)
        return false;
    if (!strcmp(event, "task-clock") || !strcmp(event, "cpu-migrations") ||
        (command->kind == TARE_KIND_BENCHMARK && !strcmp(event, "context-switches")))
        return true;
    /* User instructions are the one count that repeats exactly. */
    bool is_exact = counter->privilege == TARE_PRIVILEGE_USER && !strcmp(event, "instructions");
    return counter->privilege != TARE_PRIVILEGE_ALL && !is_exact && has_whole(command, event);
}

static bool is_shown(const struct tare_view *view, const struct tare_scope *command,
                     const struct tare_counter *counter)
{
    if (!tare_counter_has_number(counter))
        return false;
    bool is_omitted = view->document->brief && tare_view_is_minor(view, command, counter);
    if (is_omitted)
        tare_screen_omit(view->document, "minor counters");
    return !is_omitted;
}

struct widths {
    int stddev, max;
};

/* "a ± b", padded so that the signs line up in a column that is aligned right. */
static struct tare_number joined(const struct tare_view *view, double first, const char *sign,
                                 double second, int width, enum tare_unit unit)
{
    struct tare_number text = {""}, tail = tare_view_value(view, second, unit);
    int padding = view->document->markdown ? 0 : width - tare_text_width(tail.text);
    if (view->document->markdown && !*tail.text)
        return tare_view_value(view, first, unit);
    if (!isnan(first))
        snprintf(text.text, sizeof text.text, "%.18s%s%*s%.18s",
                 tare_view_value(view, first, unit).text,
                 *tail.text ? sign
                 : width    ? "   "
                            : "",
                 padding, "", tail.text);
    return text;
}

static void spread_cells(const struct tare_view *view, const struct tare_scope *command,
                         const struct tare_counter *counter, struct widths widths)
{
    struct tare_document *document = view->document;
    const struct tare_spread *spread = &counter->spread;
    tare_table_number(
        document, counter->status,
        joined(view, spread->mean, " ± ", spread->stddev, widths.stddev, counter->unit));
    if (command->count < 2)
        return;
    tare_table_text(document, tare_view_value(view, spread->median, counter->unit).text);
    tare_table_text(document,
                    joined(view, spread->min, " … ", spread->max, widths.max, counter->unit).text);
    size_t outliers = tare_outliers_of(counter).count;
    tare_table_cell(document, outliers ? TARE_STYLE_PLAIN : TARE_STYLE_FAINT, "%s",
                    counter->sample_count >= LEAST_RUNS_TO_DRAW
                        ? tare_number_count((int64_t)outliers).text
                        : "");
}

static void widen(struct widths *widths, const struct tare_view *view,
                  const struct tare_counter *counter)
{
    const struct tare_spread *spread = &counter->spread;
    widths->stddev =
        tare_wider(widths->stddev, tare_view_value(view, spread->stddev, counter->unit).text, 0);
    widths->max =
        tare_wider(widths->max, tare_view_value(view, spread->max, counter->unit).text, 0);
}

static void spread_table(const struct tare_view *view, const struct tare_scope *command)
{
    struct widths widths = {0};
    TARE_FOR_EACH (counter, counter, command)
        if (is_shown(view, command, counter))
            widen(&widths, view, counter);
    tare_table_begin(view->document, "nrrRR");
    tare_table_header(view->document, command->count > 1
                                          ? "counter|mean ± σ|median|min … max|outliers"
                                          : "counter|value");
    for (int first = 1; first >= 0; first--) {
        TARE_FOR_EACH (counter, counter, command) {
            if (tare_is_listed_first(counter->key) != first || !is_shown(view, command, counter))
                continue;
            tare_table_row(view->document);
            tare_table_text(view->document, counter->key);
            spread_cells(view, command, counter, widths);
        }
    }
    tare_table_end(view->document);
}

void tare_view_runs(const struct tare_view *view, const struct tare_scope *command)
{
    /* The table of changes shows all there is to say about a single run. */
    if (command->count < 2 && view->profile->comparison_count)
        return;
    const char *commit = tare_view_commit(command);
    int64_t failed = command->details.failed_runs;
    struct tare_number failures = tare_number_printf(", %" PRId64 " failed", failed);
    tare_document_heading(view->document, "%d: %s (%.10s%s%s run%s%s)",
                          tare_view_number(view, command), command->name, commit,
                          *commit ? ", " : "", tare_number_count(command->count).text,
                          command->count == 1 ? "" : "s", failed > 0 ? failures.text : "");
    spread_table(view, command);
}

static const struct tare_counter *drawn_counter(const struct tare_scope *command, const char *key)
{
    const struct tare_counter *counter = tare_counter_find(command, key);
    return counter && counter->sample_count >= LEAST_RUNS_TO_DRAW ? counter : NULL;
}

struct axis {
    double low, high;
    int bins;
};

static struct tare_label histogram_of(const struct tare_counter *counter, struct axis axis)
{
    static const char *const bars[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    size_t heights[MOST_BINS] = {0}, tallest = 1, beyond = 0;
    for (size_t i = 0; i < counter->sample_count; i++) {
        double place = ((double)counter->samples[i] - axis.low) / (axis.high - axis.low);
        if (!(place >= 0 && place <= 1)) {
            beyond++;
            continue;
        }
        size_t *height = &heights[(int)fmin(place * axis.bins, axis.bins - 1)];
        if (++*height > tallest)
            tallest = *height;
    }
    char drawing[4 * MOST_BINS], *end = drawing, rest[48] = "";
    for (int i = 0; i < axis.bins; i++)
        end = stpcpy(end, bars[(8 * heights[i] + tallest - 1) / tallest]);
    if (beyond)
        snprintf(rest, sizeof rest, " %zu beyond", beyond);
    return tare_label("│%s│%s", drawing, rest);
}

/* It is empty if there is nothing to draw. */
static struct axis axis_of(const struct tare_view *view, const struct tare_counter *lead, int bins)
{
    const struct tare_scope *first = view->profile->first_root;
    struct axis axis = {INFINITY, -INFINITY, bins};
    for (const struct tare_scope *root = first; lead && root; root = root->next_sibling) {
        const struct tare_counter *counter = drawn_counter(root, lead->key);
        if (counter) {
            struct tare_outliers outliers = tare_outliers_of(counter);
            bool trims = counter->sample_count >= LEAST_RUNS_TO_TRIM;
            axis.low = fmin(axis.low, trims ? outliers.low : counter->spread.min);
            axis.high = fmax(axis.high, trims ? outliers.high : counter->spread.max);
        }
    }
    return axis;
}

void tare_view_runs_in_short(const struct tare_view *view)
{
    struct tare_document *document = view->document;
    const struct tare_scope *first = view->profile->first_root;
    const struct tare_counter *lead = tare_scope_lead(view->profile, first);
    if (!lead || first->count < 2 || !tare_view_has_own_tables(view, first))
        return;
    struct axis axis =
        axis_of(view, lead, (int)fmin(MOST_BINS, fmax(LEAST_BINS, document->width - SHORT_ROW)));
    struct widths widths = {0};
    for (const struct tare_scope *root = first; root; root = root->next_sibling)
        if (tare_counter_has_number(tare_counter_find(root, lead->key)))
            widen(&widths, view, tare_counter_find(root, lead->key));
    tare_table_begin(document, "nrrRRL");
    tare_table_header(document, lead->key);
    tare_table_header(document, "mean ± σ|median|min … max|outliers|");
    for (const struct tare_scope *root = first; root; root = root->next_sibling) {
        const struct tare_counter *counter = tare_counter_find(root, lead->key);
        if (!tare_counter_has_number(counter))
            continue;
        tare_table_row(document);
        tare_table_cell(document, TARE_STYLE_PLAIN, "in %d", tare_view_number(view, root));
        spread_cells(view, root, counter, widths);
        if (drawn_counter(root, lead->key) && axis.low < axis.high)
            tare_table_text(document, histogram_of(counter, axis).text);
    }
    tare_table_end(document);
}

void tare_view_histograms(const struct tare_view *view)
{
    const struct tare_scope *first = view->profile->first_root;
    const struct tare_counter *lead = first ? tare_scope_lead(view->profile, first) : NULL;
    struct axis axis = axis_of(view, lead, (int)fmin(MOST_BINS, view->document->width - 20));
    if (!lead || !(axis.low < axis.high))
        return;
    tare_document_heading(view->document, "Runs by %s", lead->key);
    for (const struct tare_scope *root = first; root; root = root->next_sibling)
        if (drawn_counter(root, lead->key))
            tare_document_line(view->document, TARE_STYLE_PLAIN, "%3d %s",
                               tare_view_number(view, root),
                               histogram_of(drawn_counter(root, lead->key), axis).text);
    struct tare_number low = tare_view_value(view, axis.low, lead->unit);
    struct tare_number high = tare_view_value(view, axis.high, lead->unit);
    int gap = axis.bins + 2 - tare_text_width(low.text) - tare_text_width(high.text);
    tare_document_line(view->document, TARE_STYLE_FAINT, "    %s%*s%s", low.text, gap, "",
                       high.text);
}
