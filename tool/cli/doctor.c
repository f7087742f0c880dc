/* tare doctor: what this machine can count, and what would disturb it. */
#include "cli/doctor/doctor.h"
#include "base/error.h"
#include "cli/commands.h"
#include "cli/listing.h"
#include "linux/events/event.h"
#include "linux/events/workload.h"

#include <string.h>

static const char usage[] =
    "Usage: tare doctor [OPTIONS]\n\n"
    "Checks this machine's counters, permissions and settings, and counts a loop whose\n"
    "answer is known. Exits 1 if that count is wrong.\n\n"
    "      --self-test         count such loops through every read path, and print a\n"
    "                          short result for a bug report\n"
    "      --spin ROUNDS       only run the loop, of two instructions a round\n"
    "      --strict            exit 1 on a warning too\n";

static const char examples[] = "\nExamples:\n"
                               "  tare doctor\n"
                               "  tare doctor --self-test --format markdown\n"
                               "  tare doctor --strict -o machine.json\n";

static const enum tare_style styles[] = {TARE_STYLE_GOOD, TARE_STYLE_PLAIN, TARE_STYLE_CAUTION,
                                         TARE_STYLE_BAD};

static enum tare_health health_of(const json_t *row)
{
    enum tare_health health = TARE_HEALTH_FAILED;
    while (health && strcmp(tare_listing_text(row, "status"), tare_health_names[health]) != 0)
        health--;
    return health;
}

static bool stands_out(const json_t *row)
{
    return health_of(row) >= TARE_HEALTH_WARNING || *tare_listing_text(row, "advice");
}

static void show_problems(struct tare_document *document, const json_t *rows)
{
    bool is_sound = true;
    for (size_t i = 0; i < json_array_size(rows); i++)
        is_sound &= health_of(json_array_get(rows, i)) < TARE_HEALTH_WARNING;
    if (is_sound)
        tare_document_item(document, TARE_STYLE_GOOD, "ok:", "no check failed or warns.", NULL);
    for (int health = TARE_HEALTH_FAILED; health >= TARE_HEALTH_OK; health--) {
        for (size_t i = 0; i < json_array_size(rows); i++) {
            const json_t *row = json_array_get(rows, i);
            struct tare_label label =
                tare_label("%s[%s]:", tare_health_names[health], tare_listing_text(row, "check"));
            if ((int)health_of(row) == health && stands_out(row))
                tare_document_item(document, styles[health], label.text,
                                   tare_listing_text(row, "result"),
                                   tare_listing_text(row, "advice"));
        }
    }
}

static void show(struct tare_document *document, const struct tare_listing *listing)
{
    show_problems(document, listing->rows);
    tare_table_begin(document, "lll");
    tare_table_header(document, "check|status|result");
    for (size_t i = 0; i < json_array_size(listing->rows); i++) {
        const json_t *row = json_array_get(listing->rows, i);
        if (stands_out(row))
            continue;
        tare_table_row(document);
        tare_table_text(document, tare_listing_text(row, "check"));
        tare_table_cell(document, styles[health_of(row)], "%s", tare_listing_text(row, "status"));
        tare_table_text(document, tare_listing_text(row, "result"));
    }
    tare_table_end(document);
}

static void describe_machine(json_t *rows)
{
    struct tare_profile *profile = tare_profile_new();
    if (!profile)
        return;
    tare_host_describe(profile);
    if (!profile->incomplete) {
        tare_doctor_add(rows, "cpu", TARE_HEALTH_OK, NULL, "%s, %d online", profile->host.cpu,
                        (int)profile->host.cpus);
        tare_doctor_add(rows, "kernel", TARE_HEALTH_OK, NULL, "%s", profile->host.kernel);
    }
    tare_profile_free(profile);
}

static int examine(const struct tare_output *output, bool self_test)
{
    static const char *const columns[] = {"check", "status", "result", "advice", NULL};
    struct tare_listing listing = {"checks", columns, json_array(), show};
    if (self_test)
        tare_doctor_add(listing.rows, "tare", TARE_HEALTH_OK, NULL, TARE_VERSION);
    describe_machine(listing.rows);
    const char *instructions = tare_doctor_access(listing.rows);
    if (self_test) {
        tare_doctor_every_path(listing.rows, instructions);
    } else {
        if (instructions)
            tare_doctor_vendor_names(listing.rows);
        tare_doctor_settings(listing.rows, instructions);
        tare_doctor_usual_path(listing.rows, instructions);
    }

    int status = 0;
    for (size_t i = 0; i < json_array_size(listing.rows); i++)
        status |= health_of(json_array_get(listing.rows, i)) >=
                  (output->strict ? TARE_HEALTH_WARNING : TARE_HEALTH_FAILED);
    if (tare_listing_write(output, &listing) < 0)
        status = tare_cli_fail(2);
    json_decref(listing.rows);
    return status;
}

int tare_cli_doctor(int argc, char **argv)
{
    struct tare_shared_options shared = {0};
    bool self_test = false;
    int64_t rounds = 0;
    const struct tare_option options[] = {
        {"self-test", .flag = &self_test},
        {"spin", .integer = &rounds, .least = 1, .most = INT32_MAX},
        {0}};
    struct tare_syntax syntax = {usage, examples, options, &shared,
                                 .output_help = tare_listing_help};
    if (tare_options_parse(&syntax, argc, argv) < 0)
        return tare_cli_fail(2);
    if (optind == argc && rounds) {
        tare_spin((unsigned long)rounds);
        return 0;
    }
    if (optind == argc)
        return examine(&shared.output, self_test);
    tare_set_error("doctor takes no argument, and got '%s'", argv[optind]);
    return tare_cli_fail(2);
}
