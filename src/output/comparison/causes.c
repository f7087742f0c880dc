/* Changes of cycles, split into instructions and cycles per instruction. */
#include "base/ranking.h"
#include "output/comparison/view.h"

enum { MOST_ROWS = 10 };

static void cycles_cell(struct tare_document *document, double cycles)
{
    tare_table_cell(document, TARE_STYLE_PLAIN, "%s%s", cycles >= 0.5 ? "+" : "",
                    tare_number(round(cycles) + 0.0, TARE_UNIT_CYCLES).text);
}

static void cause_row(struct tare_document *document, const struct tare_comparison *comparison)
{
    static const char *const causes[] = {"", "instructions", "CPI", "both"};
    const struct tare_comparison_details *details = &comparison->details;
    tare_table_row(document);
    tare_table_text(document, tare_scope_label(comparison->scope).text);
    cycles_cell(document, details->from_instructions + details->from_cpi);
    cycles_cell(document, details->from_instructions);
    cycles_cell(document, details->from_cpi);
    tare_table_cell(document, TARE_STYLE_PLAIN, "%s → %s",
                    tare_number_ratio(details->cpi_before, "").text,
                    tare_number_ratio(details->cpi_after, "").text);
    tare_table_cell(document, TARE_STYLE_STRONG, "%s", causes[details->cause]);
}

void tare_view_causes(const struct tare_view *view, struct tare_span span)
{
    struct tare_document *document = view->document;
    const struct tare_scope *first = span.items[0]->scope;
    struct tare_ranking largest = {.room = tare_screen_rows(document, MOST_ROWS)};
    for (size_t i = 0; i < span.count; i++)
        if (span.items[i]->details.cause)
            tare_ranking_offer(&largest, span.items[i], fabs(span.items[i]->details.contribution));
    if (largest.count == 0 || (first->kind != TARE_KIND_LAYER && first->kind != TARE_KIND_REGION))
        return;
    tare_document_heading(document, "Why the %ss' cycles changed", tare_scope_kind_name(first));
    tare_table_begin(document, "nrrrRl");
    tare_table_header(document, tare_scope_kind_name(first));
    tare_table_header(document, "cycles|from instructions|from CPI|CPI|cause");
    for (size_t i = 0; i < largest.count; i++)
        cause_row(document, largest.items[i]);
    tare_table_end(document);
    tare_screen_note_rest(document, largest.left_out, "smaller change");
    tare_document_note(document, "CPI is cycles per instruction.");
}
