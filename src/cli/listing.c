#include "cli/listing.h"

#include "profile/error.h"

#include <csv.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

const char tare_listing_help[] =
    "      --format FORMAT     text, markdown, csv or json\n"
    "  -o, --export FILE       also write FILE; its extension picks the format\n"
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
    return failed ? tare_fail(ENOMEM, "out of memory") : 0;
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

static int write_to(const struct tare_listing *listing, const char *path,
                    const struct tare_write_options *options)
{
    FILE *stream = tare_path_descriptor(path) == STDOUT_FILENO ? stdout : fopen(path, "we");
    if (!stream)
        return tare_fail(errno, "cannot write %s: %m", path);
    int result = write_listing((void *)listing, stream, options);
    if (ferror(stream) | (stream == stdout ? fflush(stream) : fclose(stream)))
        return tare_fail(EIO, "cannot write %s: %m", path);
    return result;
}

int tare_listing_write(const struct tare_output *output, const struct tare_listing *listing)
{
    bool stdout_taken = false;
    for (size_t i = 0; i < output->path_count; i++) {
        const char *path = output->paths[i];
        struct tare_write_options options = {
            .format = output->format_given ? output->format : tare_format_of_path(path)};
        int result = write_to(listing, path, &options);
        if (result < 0)
            return result;
        stdout_taken |= tare_path_descriptor(path) == STDOUT_FILENO;
    }
    struct tare_write_options style = tare_output_style(output, stdout);
    return stdout_taken ? 0 : write_to(listing, "/dev/stdout", &style);
}
