/* The shared memory through which the regions of a command and its children reach `tare stat`. */
#pragma once

#include "linux/events/event.h"

struct tare_store;

struct tare_store_options {
    const struct tare_events *events; /* checked and planned; NULL lets each process choose */
    const char *metrics;              /* as -M, or NULL */
    bool pinned; /* the events fit beside the command's, and may push its unpinned ones aside */
};

int tare_store_create(struct tare_store **store, const struct tare_store_options *options);
void tare_store_destroy(struct tare_store *store);

/* "TARE_STORE=...", for the command's environment, and the descriptor that it should inherit. */
const char *tare_store_variable(const struct tare_store *store);
int tare_store_fd(const struct tare_store *store);
size_t tare_store_size(const struct tare_store *store);

/* Whether any process has used a region. An unused store can serve the next run. */
bool tare_store_used(const struct tare_store *store);

/* Adds the regions under `command`, with their findings and per-call metrics, and gives those of
 * the command's additive counters that regions counted too their breakdown. */
int tare_store_collect(const struct tare_store *store, struct tare_profile *profile,
                       struct tare_scope *command);
