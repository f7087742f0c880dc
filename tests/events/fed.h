/* A /sys and /proc of the test's own making, in a folder that is removed afterwards. */
#pragma once

#include "linux/events/event.h"

#define PMUS "/sys/bus/event_source/devices/"

/* cmocka fixtures. Tearing down also puts the real kernel back. */
int fed_setup(void **state);
int fed_teardown(void **state);

void fed_file(const char *path, const char *text);
/* cpu_core (type 4) and cpu_atom (type 10), with an `event` term. */
void fed_hybrid(const char *core_cpus, const char *atom_cpus);

/* Fails the test unless it parses. Each call gives the same storage, emptied. */
struct tare_events *parsed(const char *text);
void assert_contains(const char *text, const char *part);
