/* Holds the table of findings to the manual. */
#include "model/model.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

static void the_manual_has_each_id_in_order_with_its_severity(void **state)
{
    (void)state;
    char path[4096], *line = NULL, id[64] = "";
    snprintf(path, sizeof path, "%s/docs/findings.md", getenv("TARE_SOURCE"));
    FILE *manual = fopen(path, "r");
    assert_non_null(manual);
    int kind = 0;
    for (size_t room = 0; getline(&line, &room, manual) > 0;) {
        if (sscanf(line, "### %63s", id) != 1)
            continue;
        assert_true(kind < TARE_FINDING_KINDS);
        assert_string_equal(tare_finding_of(kind).id, id);
        bool notes = false, warns = false;
        for (; kind < TARE_FINDING_KINDS && !strcmp(tare_finding_of(kind).id, id); kind++) {
            notes |= tare_finding_of(kind).severity == TARE_SEVERITY_NOTE;
            warns |= tare_finding_of(tare_severe_if(true, kind)).severity == TARE_SEVERITY_WARNING;
        }
        const char *expected = notes && warns ? "*Note or warning.*"
                               : notes        ? "*Note.*"
                                              : "*Warning.*";
        assert_true(getline(&line, &room, manual) > 0 && getline(&line, &room, manual) > 0);
        if (strncmp(line, expected, strlen(expected)) != 0)
            fail_msg("the section on %s should start with %s", id, expected);
    }
    assert_int_equal(kind, TARE_FINDING_KINDS);
    free(line);
    fclose(manual);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_manual_has_each_id_in_order_with_its_severity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
