#include "cli/listing.h"

#include "base/error.h"

#include <csv.h>
#include <string.h>

const char tare_listing_help[] =
    "      --format FORMAT     text, markdown, csv or json\n"
    "  -o, --export FILE       also write FILE; its extension picks the format\n"
    "  -v, --verbose           show all the columns, however narrow the terminal\n"
    "      --color WHEN        auto, always or never\n"
    "  -h, --help              show this help\n";

const char *tare_listing_text(const json_t *row, const char *key)
{
    const char *text = json_string_value(json_object_get(row, key));
    return text ? text : "";
}

/* The header, if `row` is NULL. */
static void write_csv_row(const struct tare_listing *listing, const json_t *row, FILE *stream)
{
    for (const char *const *column = listing->columns; *column; column++) {
        const char *text = row ? tare_listing_text(row, *column) : *column;
        csv_fwrite(stream, text, strlen(text));
        fputc(column[1] ? ',' : '\n', stream);
    }
}

static int write_json(const struct tare_listing *listing, FILE *stream)
{
    json_t *whole = json_pack("{sO}", listing->key, listing->rows);
    int failed = json_dumpf(whole, stream, JSON_INDENT(2));
    json_decref(whole);
    fputc('\n', stream);
    return failed ? tare_no_memory() : 0;
}

static int write_listing(void *context, FILE *stream, const struct tare_write_options *options)
{
    const struct tare_listing *listing = context;
    if (options->format == TARE_FORMAT_JSON)
        return write_json(listing, stream);
    if (options->format == TARE_FORMAT_CSV) {
        write_csv_row(listing, NULL, stream);
        for (size_t i = 0; i < json_array_size(listing->rows); i++)
            write_csv_row(listing, json_array_get(listing->rows, i), stream);
        return 0;
    }
    if (options->format != TARE_FORMAT_TEXT && options->format != TARE_FORMAT_MARKDOWN)
        return tare_fail(EINVAL, "this command writes text, markdown, csv or json");
    struct tare_document document = tare_document_start(stream, options);
    listing->show(&document, listing);
    return tare_document_finish(&document);
}

int tare_listing_write(const struct tare_output *output, const struct tare_listing *listing)
{
    struct tare_write_options options = {.writer = write_listing, .context = (void *)listing};
    return tare_output_write_with(output, NULL, options, stdout);
}
