#include "simulate/dump.h"

#include "base/array.h"

#include <ctype.h>
#include <string.h>

enum { MAX_NAME_ID = 1 << 22 };

static const char *const cost_names[TARE_COSTS] = {
    "Ir", "Dr", "Dw", "I1mr", "D1mr", "D1mw", "ILmr", "DLmr", "DLmw", "Bc", "Bcm", "Bi", "Bim"};

/* What follows `prefix` and any spaces, or NULL. */
static char *after(char *line, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(line, prefix, length) == 0 ? line + length + strspn(line + length, " \t") : NULL;
}

/* A line leaves out the zeros at its end. */
static struct tare_costs read_costs(const struct tare_dump *dump, char *text)
{
    struct tare_costs costs = {0};
    for (int i = 0; i < dump->column_count && *text; i++) {
        int64_t value = strtoll(text, &text, 0);
        if (dump->columns[i] >= 0)
            costs.of[dump->columns[i]] = value;
    }
    return costs;
}

static int read_columns(struct tare_dump *dump, char *names)
{
    unsigned found = 0;
    char *state;
    for (char *name = strtok_r(names, " \t", &state);
         name && dump->column_count < TARE_DUMP_MAX_COLUMNS; name = strtok_r(NULL, " \t", &state)) {
        int cost = TARE_COSTS - 1;
        while (cost >= 0 && strcmp(name, cost_names[cost]) != 0)
            cost--;
        dump->columns[dump->column_count++] = cost;
        found |= cost < 0 ? 0 : 1U << cost;
    }
    if (found != (1U << TARE_COSTS) - 1)
        return tare_fail(EINVAL, "a dump of Callgrind's lacks the event %s",
                         cost_names[__builtin_ctz(~found)]);
    return 0;
}

static void read_header_line(struct tare_dump *dump, char *line)
{
    char *value;
    if ((value = after(line, "pid:")) != NULL) {
        dump->pid = strtoll(value, NULL, 10);
    } else if ((value = after(line, "thread:")) != NULL) {
        dump->thread = strtoll(value, NULL, 10);
    } else if ((value = after(line, "creator:")) != NULL) {
        dump->creator = value;
    } else if ((value = after(line, "desc: Trigger:")) != NULL) {
        dump->trigger = value;
    } else if ((value = after(line, "desc: Timerange: Basic block")) != NULL) {
        dump->first_block = strtoll(value, &value, 10);
        dump->last_block = strtoll(value + strspn(value, " -"), NULL, 10);
    } else if ((value = after(line, "positions:")) != NULL) {
        dump->positions =
            !!strstr(value, "instr") + !!strstr(value, "bb") + !!strstr(value, "line");
    }
}

int tare_dump_parse(struct tare_dump *dump, char *text)
{
    *dump = (struct tare_dump){.thread = 1, .creator = "", .trigger = "", .positions = 1};
    /* The last line holds the totals. The "summary:" line is wrong inside a signal handler. */
    size_t size = strlen(text);
    char *last = size && text[size - 1] == '\n' ? memrchr(text, '\n', size - 1) : NULL;
    char *totals = last ? after(last + 1, "totals:") : NULL;
    if (!totals)
        return tare_fail(ENODATA, "a dump of Callgrind's stops before its totals");
    *last = '\0';

    for (char *line; (line = strsep(&text, "\n")) != NULL;) {
        char *names = after(line, "events:");
        if (!names) {
            read_header_line(dump, line);
            continue;
        }
        if (dump->thread < 1 || dump->thread > TARE_DUMP_MAX_THREAD)
            return tare_fail(EINVAL, "a dump of Callgrind's has an impossible thread number");
        int result = read_columns(dump, names);
        dump->body = text;
        dump->totals = read_costs(dump, totals);
        return result;
    }
    return tare_fail(EINVAL, "a dump of Callgrind's names no events");
}

/* "(7) name" gives a name a number, and "(7)" uses it. */
struct names {
    const char **items;
    size_t count;
};

static int resolve(struct names *names, char *text, const char **name)
{
    *name = text;
    if (text[0] != '(' || !isdigit((unsigned char)text[1]))
        return 0;
    size_t id = strtoul(text + 1, &text, 10);
    if (*text != ')' || id >= MAX_NAME_ID)
        return tare_fail(EINVAL, "a dump of Callgrind's has a malformed name");
    while (names->count <= id)
        if (TARE_APPEND(names->items, names->count, NULL) < 0)
            return -ENOMEM;
    text += 1 + strspn(text + 1, " \t");
    if (*text)
        names->items[id] = text;
    *name = names->items[id];
    return *name ? 0 : tare_fail(EINVAL, "a dump of Callgrind's uses a name before giving it");
}

static char *skip_positions(char *line, int positions)
{
    for (int i = 0; i < positions; i++) {
        line += strcspn(line, " \t");
        line += strspn(line, " \t");
    }
    return line;
}

int tare_dump_functions(struct tare_dump *dump, tare_function_visitor *visit, void *context)
{
    struct names objects = {0}, functions = {0};
    const char *object = "???", *function = "???", *called;
    int result = 0;
    for (char *line, *value; result == 0 && (line = strsep(&dump->body, "\n")) != NULL;) {
        if (isdigit((unsigned char)*line) || *line == '+' || *line == '-' || *line == '*') {
            struct tare_costs costs = read_costs(dump, skip_positions(line, dump->positions));
            result = visit(context, object, function, &costs);
        } else if (after(line, "calls=")) {
            strsep(&dump->body, "\n"); /* what the callee cost */
        } else if ((value = after(line, "fn=")) != NULL) {
            result = resolve(&functions, value, &function);
        } else if ((value = after(line, "cfn=")) != NULL) {
            result = resolve(&functions, value, &called);
        } else if ((value = after(line, "ob=")) != NULL) {
            result = resolve(&objects, value, &object);
        } else if ((value = after(line, "cob=")) != NULL) {
            result = resolve(&objects, value, &called);
        }
    }
    free(objects.items);
    free(functions.items);
    return result;
}
