/* perf's -G: which events count in which cgroup. */
#pragma once

enum { TARE_MOST_CGROUPS = 64 };

struct tare_cgroup {
    char *name;   /* NULL without -G; "" for events that count all that runs */
    char *events; /* as -e; NULL for the default set */
};

struct tare_cgroups {
    int count, named_count;
    struct tare_cgroup items[TARE_MOST_CGROUPS];
    char *of_event[TARE_MOST_CGROUPS]; /* the names given so far, by their event's place */
    int reach;                         /* how many events a lone name stands for; 0 for all */
};

/* Takes one -G. `events` are those named before it, or NULL. */
int tare_cgroups_add(struct tare_cgroups *cgroups, const char *names, const char *events);
/* Fills `items` from all the events. Without -G there is one. */
int tare_cgroups_assign(struct tare_cgroups *cgroups, const char *events);
void tare_cgroups_free(struct tare_cgroups *cgroups);

/* Gives a descriptor of its directory, or -errno. */
int tare_cgroup_open(const char *name);

/* Adds to a list with commas between, which starts as NULL and is to be freed. */
int tare_list_append(char **list, const char *more, int length);
