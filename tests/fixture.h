/* Profiles from JSON, with ' for " so that tests stay readable. */
#pragma once

#include "output/json/read.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

#define assert_near(value, expected) \
    assert_true(fabs((value) - (expected)) <= 1e-9 * fabs((double)(expected)))

static inline struct tare_profile *profile_of(const char *scopes)
{
    char *text;
    assert_true(asprintf(&text, "{'tare':1,'scopes':[%s]}", scopes) > 0);
    for (char *at = text; (at = strchr(at, '\''));)
        *at = '"';
    struct tare_profile *profile = tare_profile_new();
    if (tare_read_json(profile, "fixture", text, strlen(text)) < 0)
        fail_msg("%s", tare_last_error());
    free(text);
    return profile;
}

/* One scope of that kind and count, with more members such as "'counters':{...}". */
static inline struct tare_profile *scope_of(const char *kind, int count, const char *members)
{
    char scope[4096];
    snprintf(scope, sizeof scope, "{'id':1,'kind':'%s','name':'x','count':%d,%s}", kind, count,
             members);
    return profile_of(scope);
}
