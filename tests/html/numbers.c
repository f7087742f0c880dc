/* Prints, as a script, numbers of every size with their text: what the page must write too. */
#include "analysis/compare/comparisons.h"
#include "base/notation.h"

#include <stdio.h>

static void put_case(double value)
{
    printf("[%.17g, \"%s\", \"%s\", \"%s\", \"%s\", \"%s\", \"%s\"],\n", value,
           tare_number(value, TARE_UNIT_COUNT).text, tare_number(value, TARE_UNIT_NS).text,
           tare_number(value, TARE_UNIT_BYTES).text, tare_number(value, TARE_UNIT_NJ).text,
           tare_number_ratio(value, "GHz").text, tare_percent_label(value).text);
}

int main(void)
{
    puts("const NUMBERS = [");
    put_case(0);
    for (int step = -60; step < 130; step++) {
        put_case(pow(-1.47, step));
        put_case(round(pow(1.31, step)));
    }
    for (int kind = 0; kind < TARE_NOTATIONS; kind++)
        for (int i = 0; i < TARE_MOST_BANDS && tare_notations[kind].bands[i].below > 0; i++) {
            put_case(tare_notations[kind].bands[i].below);
            put_case(nextafter(tare_notations[kind].bands[i].below, 0));
        }
    puts("];");
    return 0;
}
