/* Writing a profile in any format, whatever the locale. */
#pragma once

#include "model/model.h"

#include <stdio.h>

enum tare_format {
    TARE_FORMAT_TEXT,
    TARE_FORMAT_MARKDOWN,
    TARE_FORMAT_CSV,
    TARE_FORMAT_JSON,
    TARE_FORMAT_HTML,
    TARE_FORMAT_PERFETTO,
    TARE_FORMAT_CALLGRIND,
    TARE_FORMAT_FOLDED,
    TARE_FORMAT_GBENCH
};

struct tare_write_options {
    enum tare_format format;
    bool color;
    int width; /* of text; 0 for 80 */
    /* Keeps text to one screen, and is how a reader asks for the rest: "-v". NULL shows all. */
    const char *brief;
    /* For output that is not a profile: called in place of the format's writer, if set. */
    int (*writer)(void *context, FILE *stream, const struct tare_write_options *options);
    void *context;
};

int tare_format_named(const char *name, enum tare_format *format);
/* By extension; text if it is unknown. */
enum tare_format tare_format_of_path(const char *path);

/* A full disk or a closed pipe is an error, and raises no signal. */
int tare_write_stream(const struct tare_profile *profile, FILE *stream,
                      const struct tare_write_options *options);
/* Replaces a regular file atomically, through any symbolic links. Devices and pipes are written in
 * place, and so are open descriptors: "-", /dev/stdout, /dev/stderr and /dev/fd/N. */
int tare_write_file(const struct tare_profile *profile, const char *path,
                    const struct tare_write_options *options);
/* A line on stderr, which raises no signal either. */
void tare_write_warning(const char *message);
/* Whether tare_write_file() can be expected to succeed. Leaves nothing behind. */
int tare_write_check(const char *path);
/* The open descriptor that `path` stands for, or -1. */
int tare_path_descriptor(const char *path);

/* The writers that those two choose from. They run in the C locale. */
int tare_write_report(const struct tare_profile *profile, FILE *stream,
                      const struct tare_write_options *options); /* text and Markdown */
int tare_write_json(const struct tare_profile *profile, FILE *stream);
int tare_write_json_summary(const struct tare_profile *profile, FILE *stream); /* without calls */
int tare_write_csv(const struct tare_profile *profile, FILE *stream);
int tare_write_html(const struct tare_profile *profile, FILE *stream);
int tare_write_perfetto(const struct tare_profile *profile, FILE *stream);
int tare_write_callgrind(const struct tare_profile *profile, FILE *stream);
int tare_write_folded(const struct tare_profile *profile, FILE *stream);
int tare_write_gbench(const struct tare_profile *profile, FILE *stream);
