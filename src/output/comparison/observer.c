/* The cost of probes, from runs with them on and off. */
#include "output/comparison/view.h"

static void put_cost(struct tare_document *document, const struct tare_comparison *comparison)
{
    const struct tare_comparison_details *details = &comparison->details;
    const struct tare_counter *counter = tare_counter_find(comparison->scope, comparison->counter);
    double calibrated = details->calibrated;
    if (!counter || !isfinite(calibrated))
        return;
    enum tare_unit unit = counter->unit;
    struct tare_number low = tare_number(details->difference_low, unit);
    struct tare_number high = tare_number(details->difference_high, unit);
    tare_table_row(document);
    tare_table_text(document, counter->key);
    tare_table_text(document, tare_statistic_of_pairs(comparison));
    tare_table_number(document, counter->status, tare_number(details->difference, unit));
    tare_table_cell(document, TARE_STYLE_PLAIN, "%s%s%s", low.text, *low.text ? " … " : "",
                    high.text);
    tare_table_number(document, counter->status, tare_number(calibrated, unit));
}

void tare_section_observer(struct tare_document *document, const struct tare_profile *profile)
{
    tare_document_heading(document, "Cost of probes in a run");
    tare_table_begin(document, "nlrrr");
    tare_table_header(document, "counter|of pairs|real|95% interval|calibrated");
    TARE_FOR_EACH (comparison, comparison, profile)
        put_cost(document, comparison);
    tare_table_end(document);
}
