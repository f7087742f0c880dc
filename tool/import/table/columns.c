/* The words of --columns: ROLE=TITLE[|TITLE]...[:UNIT], with commas between them. */
#include "base/ascii.h"
#include "import/table/table.h"

#include <ctype.h>
#include <stdlib.h>

static const char *const roles[] = {"name",  "operator", "engine", "status", "time",  "mean",
                                    "start", "end",      "calls",  "macs",   "bytes", NULL};

static const struct unit {
    const char *name;
    enum tare_unit unit;
    double scale;
} units[] = {
    {"ns", TARE_UNIT_NS, 1},          {"us", TARE_UNIT_NS, 1e3},
    {"µs", TARE_UNIT_NS, 1e3},        {"ms", TARE_UNIT_NS, 1e6},
    {"s", TARE_UNIT_NS, 1e9},         {"cycles", TARE_UNIT_CYCLES, 1},
    {"B", TARE_UNIT_BYTES, 1},        {"KB", TARE_UNIT_BYTES, 1e3},
    {"MB", TARE_UNIT_BYTES, 1e6},     {"KiB", TARE_UNIT_BYTES, 0x1p10},
    {"MiB", TARE_UNIT_BYTES, 0x1p20}, {"K", TARE_UNIT_COUNT, 1e3},
    {"M", TARE_UNIT_COUNT, 1e6},      {"G", TARE_UNIT_COUNT, 1e9},
};

size_t tare_squeeze(char *squeezed, const char *text, size_t size)
{
    size_t kept = 0;
    for (size_t i = 0; i < size; i++)
        if (isalnum((unsigned char)text[i]) || text[i] == '%' || text[i] & 0x80)
            squeezed[kept++] = tare_lower(text[i]);
    squeezed[kept] = '\0';
    return kept;
}

static bool is_time(int role)
{
    return role >= TARE_TABLE_TIME && role <= TARE_TABLE_END;
}

static int take_unit(struct tare_table_column *column, int role, char *titles)
{
    char *colon = role < TARE_TABLE_TIME ? NULL : strrchr(titles, ':');
    *column = (struct tare_table_column){
        titles, .unit = role == TARE_TABLE_BYTES ? TARE_UNIT_BYTES : TARE_UNIT_COUNT, .scale = 1};
    for (size_t i = 0; colon && i < TARE_COUNT_OF(units); i++) {
        const struct unit *unit = &units[i];
        bool fits = is_time(role) ? unit->unit == TARE_UNIT_NS || unit->unit == TARE_UNIT_CYCLES
                                  : role >= TARE_TABLE_EXTRA || unit->unit == column->unit;
        if (fits && strcasecmp(colon + 1, unit->name) == 0) {
            *colon = '\0';
            *column = (struct tare_table_column){titles, .unit = unit->unit, .scale = unit->scale};
            return 0;
        }
    }
    if (is_time(role))
        return tare_fail(EINVAL, "%s needs a unit after a colon: ns, us, ms, s or cycles",
                         roles[role]);
    return colon ? tare_fail(EINVAL, "'%s' is not a unit for that column", colon + 1) : 0;
}

static int take_item(struct tare_table_columns *columns, char *item)
{
    item += strspn(item, " ");
    char *value = strchr(item, '='), *end;
    if (strcmp(item, "estimated") == 0) {
        columns->predicted = true;
        return 0;
    }
    if (!value || value == item || !value[1])
        return tare_fail(EINVAL, "expected ROLE=TITLE, not '%s'", item);
    bool is_optional = value[-1] == '?';
    value[-is_optional] = '\0';
    value++;
    if (strcmp(item, "clock") == 0) {
        columns->clock_hz = strtod(value, &end);
        return *end || !(columns->clock_hz >= 1 && columns->clock_hz < 1e15)
                   ? tare_fail(EINVAL, "clock takes hertz, such as 500e6")
                   : 0;
    }
    bool is_extra = *item == '+' && item[1];
    int role = is_extra ? TARE_TABLE_EXTRA : tare_name_index(roles, item);
    while (is_extra && role < TARE_TABLE_ROLES && columns->of[role].titles &&
           strcmp(columns->of[role].key, item + 1) != 0)
        role++;
    static const char *const own_keys[] = {
        "cycles",       "wall-time", "ticks",       "gpu-kernel-time", "macs",
        "memory-bytes", "busy",      "engine-time", "engine-cycles",   NULL};
    if (role < 0)
        return tare_fail(EINVAL,
                         "'%s' is not name, operator, engine, time, mean, start, end, calls, "
                         "macs, bytes, clock or +COUNTER",
                         item);
    if (role == TARE_TABLE_ROLES)
        return tare_fail(EINVAL, "more than %d further counters", TARE_MOST_EXTRAS);
    if (columns->of[role].titles || (is_extra && tare_name_index(own_keys, item + 1) >= 0))
        return tare_fail(EINVAL, "'%s' is taken", item);
    int error = take_unit(&columns->of[role], role, value);
    columns->of[role].key = item + is_extra;
    columns->of[role].is_optional = is_optional && role > TARE_TABLE_NAME && !is_time(role);
    return error;
}

static int check(const struct tare_table_column *of)
{
    if (!of[TARE_TABLE_NAME].titles && !of[TARE_TABLE_OPERATOR].titles)
        return tare_fail(EINVAL, "it needs name=TITLE");
    int lengths =
        !!of[TARE_TABLE_TIME].titles + !!of[TARE_TABLE_MEAN].titles + !!of[TARE_TABLE_END].titles;
    if (lengths != 1 || (of[TARE_TABLE_END].titles && !of[TARE_TABLE_START].titles) ||
        (of[TARE_TABLE_MEAN].titles && !of[TARE_TABLE_CALLS].titles))
        return tare_fail(EINVAL,
                         "it needs one of time=TITLE:UNIT, mean with calls, or start with end");
    for (int role = TARE_TABLE_TIME; of[TARE_TABLE_START].titles && role < TARE_TABLE_ROLES;
         role++) {
        if (of[role].titles && is_time(role) && of[role].unit != of[TARE_TABLE_START].unit)
            return tare_fail(EINVAL, "times must be all in cycles, or none");
        if (of[role].titles && (role == TARE_TABLE_CALLS || role >= TARE_TABLE_EXTRA))
            return tare_fail(EINVAL, "start does not go with calls or further counters");
    }
    return 0;
}

bool tare_table_is_clock(const char *text)
{
    return text && tare_starts_with(text, "clock=") && !strchr(text, ',');
}

int tare_table_columns_parse(struct tare_table_columns *columns, const char *text)
{
    *columns = (struct tare_table_columns){0};
    int error = strlen(text) < sizeof columns->text ? 0 : tare_fail(EINVAL, "it is too long");
    if (!error)
        memcpy(columns->text, text, strlen(text) + 1);
    for (char *rest = columns->text; rest && !error;)
        error = take_item(columns, strsep(&rest, ","));
    error = error ?: tare_table_is_clock(text) ? 0 : check(columns->of);
    if (!error && columns->predicted && columns->of[TARE_TABLE_START].titles)
        error = tare_fail(EINVAL, "start does not go with estimated");
    return error ? tare_fail(EINVAL, "--columns: %s", tare_last_error()) : 0;
}
