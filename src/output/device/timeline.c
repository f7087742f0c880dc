/* A line for each track, then one for each layer or region. A cell is as dark as it was busy. */
#include "analysis/layers/layers.h"
#include "base/utf8.h"
#include "output/document.h"
#include "output/slices.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LINES = 16, MAX_CELLS = 160, MAX_LABEL = 24, LABEL_BYTES = 8 * MAX_LABEL };

/* The slices of one track or scope, in order of their start. */
struct line {
    const char *label; /* of a track; NULL for a scope */
    const struct tare_slice *slices;
    size_t count;
    double busy;
};

struct lines {
    struct line items[MAX_LINES];
    size_t count, left_out;
};

struct canvas {
    struct tare_document *document;
    const struct tare_slices *slices;
    int label_width, cells;
    bool is_shaded;
};

/* Gives how long the line was busy, in cells, and adds each cell's part of that to `fill`. */
static double cover(const struct tare_slices *all, const struct line *line, int cells, double *fill)
{
    double scale = cells / fmax(1, (double)tare_time_between(all->start, all->end));
    double covered_to = 0, busy = 0;
    for (const struct tare_slice *slice = line->slices; slice < line->slices + line->count;
         slice++) {
        double from = fmax(covered_to, (double)tare_time_between(all->start, slice->start) * scale);
        double to = fmin(cells, (double)tare_time_between(all->start, slice->end) * scale);
        if (to < from)
            continue;
        int cell = from < cells ? (int)from : cells - 1;
        do /* however short it is, a call leaves a mark */
            fill[cell] += fmax(1e-12, fmin(to, cell + 1) - fmax(from, cell));
        while (++cell < to - 1e-9);
        busy += to - from;
        covered_to = to;
    }
    return busy;
}

/* Keeps the busiest lines. */
static void offer(struct lines *lines, const struct tare_slices *all, struct line line)
{
    double fill = 0;
    line.busy = cover(all, &line, 1, &fill);
    if (lines->count < MAX_LINES) {
        lines->items[lines->count++] = line;
        return;
    }
    struct line *least = lines->items;
    for (struct line *other = least; other < lines->items + MAX_LINES; other++)
        least = other->busy <= least->busy ? other : least;
    if (line.busy > least->busy)
        *least = line;
    lines->left_out++;
}

static int by_label(const void *left, const void *right)
{
    return strverscmp(((const struct line *)left)->label, ((const struct line *)right)->label);
}

static int by_scope(const void *left, const void *right)
{
    return ((const struct line *)left)->slices->scope->id -
           ((const struct line *)right)->slices->scope->id;
}

static int by_scope_and_start(const void *left, const void *right)
{
    const struct tare_slice *a = left, *b = right;
    return a->scope != b->scope ? a->scope->id - b->scope->id
                                : (a->start > b->start) - (a->start < b->start);
}

/* Sorts the slices, so the lines hold only until the next call. */
static struct lines find_lines(struct tare_slices *all, bool of_tracks)
{
    struct lines lines = {0};
    qsort(all->items, all->count, sizeof *all->items,
          of_tracks ? tare_slice_order : by_scope_and_start);
    for (size_t first = 0, end = 0; first < all->count; first = end) {
        const struct tare_slice *head = &all->items[first];
        while (end < all->count && (of_tracks ? all->items[end].track == head->track
                                              : all->items[end].scope == head->scope))
            end++;
        const char *label = of_tracks ? tare_name_text(&all->tracks, head->track) : NULL;
        offer(&lines, all, (struct line){label, head, end - first, 0});
    }
    qsort(lines.items, lines.count, sizeof *lines.items, of_tracks ? by_label : by_scope);
    return lines;
}

/* Fits the text in `width` columns, and gives how many it takes. As in tables, the middle goes. */
static int fit_label(struct tare_document *document, char label[LABEL_BYTES], const char *raw,
                     int width)
{
    char *text = tare_text_printable(raw);
    document->out_of_memory |= !text;
    const char *whole = text ?: "", *tail = "";
    size_t head = strlen(whole);
    if (tare_text_width(whole) > width) {
        tail = whole + tare_text_fitting(whole, tare_text_width(whole) - (width - 1) / 2);
        head = tare_text_fitting(whole, width - 1 - tare_text_width(tail));
    }
    snprintf(label, LABEL_BYTES, "%.*s%s%s", (int)head, whole, whole[head] ? "…" : "", tail);
    free(text);
    return tare_text_width(label);
}

static void draw_lines(struct canvas *canvas, const struct lines *lines)
{
    for (const struct line *line = lines->items; line < lines->items + lines->count; line++) {
        double fill[MAX_CELLS] = {0};
        char label[LABEL_BYTES], drawing[3 * MAX_CELLS + 1] = "", *end = drawing;
        cover(canvas->slices, line, canvas->cells, fill);
        for (int i = 0; i < canvas->cells; i++) {
            double part = fill[i];
            end = stpcpy(end, part == 0    ? "·"
                              : part < 0.3 ? "░"
                              : part < 0.6 ? "▒"
                              : part < 0.9 ? "▓"
                                           : "█");
            canvas->is_shaded |= part > 0 && part < 0.9;
        }
        struct tare_label name = tare_layer_label(line->slices->scope);
        int padding =
            canvas->label_width -
            fit_label(canvas->document, label, line->label ?: name.text, canvas->label_width);
        tare_document_line(canvas->document, TARE_STYLE_PLAIN, "  %s%*s  %s", label, padding, "",
                           drawing);
    }
    if (lines->left_out)
        tare_document_line(canvas->document, TARE_STYLE_FAINT,
                           "  and %s less busy, which the HTML page shows",
                           tare_number_count((int64_t)lines->left_out).text);
}

/* Cycles are the device's own. Times in ns count from an epoch that means nothing here. */
static void draw_axis(const struct canvas *canvas)
{
    const struct tare_slices *all = canvas->slices;
    double length = (double)tare_time_between(all->start, all->end);
    bool in_ns = all->clock == TARE_UNIT_NS;
    struct tare_number left = tare_number_count(in_ns ? 0 : all->start);
    struct tare_number right =
        in_ns ? tare_number(length, TARE_UNIT_NS) : tare_layer_duration(all->end, all->clock);
    int space = canvas->cells - tare_text_width(left.text) - tare_text_width(right.text);
    tare_document_line(canvas->document, TARE_STYLE_FAINT, "  %*s  %s%*s%s", canvas->label_width,
                       "", left.text, space > 1 ? space : 1, "", right.text);
}

static int widest_label(struct tare_document *document, const struct tare_slices *all,
                        bool with_scopes, int most)
{
    char label[LABEL_BYTES];
    int widest = 0;
    for (uint32_t i = 0; i < all->tracks.count && widest < most; i++)
        widest =
            (int)fmax(widest, fit_label(document, label, tare_name_text(&all->tracks, i), most));
    for (size_t i = 0; with_scopes && i < all->count && widest < most; i++)
        if (i == 0 || all->items[i].scope != all->items[i - 1].scope)
            widest = (int)fmax(widest, fit_label(document, label,
                                                 tare_layer_label(all->items[i].scope).text, most));
    return widest;
}

static void draw(struct tare_document *document, struct tare_slices *all, const char *title)
{
    bool with_scopes = all->items[0].scope->kind != TARE_KIND_ENGINE;
    bool with_tracks = !with_scopes || all->tracks.count > 1;
    struct canvas canvas = {.document = document, .slices = all};
    canvas.label_width =
        widest_label(document, all, with_scopes, (int)fmin(MAX_LABEL, document->width * 0.3));
    canvas.cells = (int)fmin(MAX_CELLS, document->width - canvas.label_width - 4);

    tare_document_heading(document, "Timeline%s%s", title ? " of " : "", title ?: "");
    draw_axis(&canvas);
    if (with_tracks) {
        struct lines tracks = find_lines(all, true);
        draw_lines(&canvas, &tracks);
    }
    if (with_tracks && with_scopes)
        tare_document_line(document, TARE_STYLE_PLAIN, "%s", "");
    if (with_scopes) {
        struct lines scopes = find_lines(all, false);
        draw_lines(&canvas, &scopes);
    }
    if (canvas.is_shaded)
        tare_document_note(document, "█ busy throughout, ▓▒░ for part of the time, · idle");
}

/* TARE_TRACE keeps only the first calls. */
static bool lacks_calls(const struct tare_profile *profile, const struct tare_scope *run)
{
    for (const struct tare_scope *scope = NULL; (scope = tare_run_next_scope(profile, run, scope));)
        if (scope->kind == TARE_KIND_REGION && scope->count > (int64_t)scope->call_count)
            return true;
    return false;
}

void tare_draw_timeline(struct tare_document *document, const struct tare_profile *profile,
                        const struct tare_scope *run, const char *title)
{
    struct tare_slices all;
    if (!tare_slices_gather(&all, profile, run)) {
        document->out_of_memory = true;
    } else if (all.count && all.items[0].scope->kind != TARE_KIND_INTERVAL) {
        bool of_regions = all.items[0].scope->kind == TARE_KIND_REGION;
        draw(document, &all, title);
        if (of_regions && lacks_calls(profile, run))
            tare_document_note(document, "It shows only the calls that were traced.");
        else if (run && run->count > 1 && run->details.system)
            tare_document_note(document, "It shows one run, probes included.");
    }
    tare_slices_free(&all);
}
