/* The families of event names. Each can resolve one name and list all that it has. */
#pragma once

#include "linux/events/event.h"

/* A resolver gives 0 with the event's canonical name and attrs (or obstacle) set, TARE_NOT_MINE for
 * a name outside its family, or -errno for a faulty one. */
enum { TARE_NOT_MINE = 1 };

/* The PMUs of a hybrid CPU's core types, without those that have no CPU online. Other CPUs have a
 * count of 0. */
struct tare_core_types {
    bool known;
    int count;
    struct tare_core_type {
        char name[48];
        uint32_t type;
    } items[TARE_MAX_CORE_TYPES];
};

/* Looks in sysfs the first time that it gets `cores`, which starts zeroed. Gives the count. */
int tare_core_types_find(struct tare_core_types *cores);
bool tare_pmu_is_core(const char *pmu);

/* Generic, cache, software, raw and tare's own names. */
int tare_generic_resolve(struct tare_event *event, const char *name, struct tare_core_types *cores);
/* Makes an event of one core type count nothing on the others. Time spent there then shows as
 * counted, where it would otherwise pass for multiplexing and be scaled. One of no core
 * type here gets an obstacle. */
void tare_generic_confine(struct tare_event *event, struct tare_core_types *cores);
/* ADDR[/LEN][:rwx] */
int tare_breakpoint_resolve(struct tare_event *event, const char *text);
int tare_tracepoint_resolve(struct tare_event *event, const char *name);
/* With tracefs out of sight, a name of the right shape gets the benefit of the doubt. */
int tare_tracepoint_assume(struct tare_event *event, const char *name);

struct tare_term {
    const char *key, *value; /* value is NULL when there is no '=' */
};

/* On failure, *fault is the place of the term at fault, or -1 for the PMU's name. */
int tare_pmu_resolve(struct tare_event *event, const char *pmu, const struct tare_term *terms,
                     int count, struct tare_core_types *cores, int *fault);
/* The sum over the uncore PMUs named `family` or `family`_N. TARE_NOT_MINE if there are none. */
int tare_boxes_resolve(struct tare_event *event, const char *family, const struct tare_term *terms,
                       int count, int *fault);
/* tare's names for a socket's energy and memory traffic. */
int tare_socket_resolve(struct tare_event *event, const char *name);
/* A name in some PMU's events folder. */
int tare_alias_resolve(struct tare_event *event, const char *name, struct tare_core_types *cores);
/* Applies one alias of one PMU. */
int tare_alias_encode(struct perf_event_attr *attr, const char *pmu, const char *alias);

/* May set the event's privilege, from libpfm4's own modifiers. */
int tare_vendor_resolve(struct tare_event *event, const char *name, struct tare_core_types *cores);
bool tare_vendor_library_loads(void);
bool tare_vendor_library_knows_cpu(void);
#define TARE_NO_VENDOR_TABLE "libpfm4 has no table for this CPU; 'tare doctor' says what to get"

/* `family` is hardware, cache, software, tool, pmu, tracepoint or vendor. */
typedef void tare_name_visitor(void *context, const char *family, const char *name,
                               const char *description);
void tare_generic_names(tare_name_visitor *visit, void *context);
void tare_socket_names(tare_name_visitor *visit, void *context);
void tare_alias_names(tare_name_visitor *visit, void *context);
void tare_tracepoint_names(tare_name_visitor *visit, void *context);
void tare_vendor_names(tare_name_visitor *visit, void *context);

/* Finds the name that a typo was meant to be. Start it with `typed` alone. */
struct tare_nearest {
    const char *typed;
    int distance;
    char name[160];
    char hint[180];
};
tare_name_visitor tare_nearest_visit;
/* "; did you mean 'NAME'?", or "" if no name was near. */
const char *tare_nearest_hint(struct tare_nearest *nearest);
