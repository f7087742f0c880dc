/* Reading any input that the command understands, chosen by content. */
#pragma once

#include "model/model.h"

struct tare_import_options {
    int64_t max_bytes;   /* once unpacked; 0 for the default */
    int64_t tick_cycles; /* in firmware logs; 0 for the default */
    int64_t max_rows;    /* layers or records with a scope of their own; 0 for the default */
    const char *level;   /* of device records: "layer" (or NULL), "record" or "engine" */
    const char *columns; /* of a table of layers, or NULL */
};

/* A file or stdin, unpacked, after any byte-order mark. */
struct tare_input {
    const char *name; /* for messages */
    const char *head; /* its first MiB or all of it, NUL-terminated, for choosing a reader */
    char *text;       /* all of it, NUL-terminated, unless the reader streams */
    size_t head_size, size;
    const struct tare_import_options *options;
    struct tare_input_state *state;
};

/* Starts from the first byte. Gives how many bytes it read, 0 at the end, or -errno. */
long tare_input_read(struct tare_input *input, void *buffer, size_t size);

/* Their -ENOMEM needs no message. */
struct tare_importer {
    int (*recognizes)(const struct tare_input *input); /* 1, 0 or -ENOMEM */
    int (*read)(struct tare_input *input, struct tare_profile *profile);
    bool streams;
};

extern const struct tare_importer tare_import_gbench;
extern const struct tare_importer tare_import_profile, tare_import_hyperfine, tare_import_trace,
    tare_import_perf_stat, tare_import_poop, tare_import_table, tare_import_ethos_u,
    tare_import_records, tare_import_firmware;

/* "-" is stdin. Metrics and the audit are left to the caller. */
int tare_import(const char *path, const struct tare_import_options *options,
                struct tare_profile **profile);
