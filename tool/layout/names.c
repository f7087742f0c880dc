#include "layout/names.h"

#include "base/ascii.h"

#include <string.h>

enum { LONGEST_NAME = 48 };
static const char anonymous[] = "(anonymous namespace)::";

static bool is_operator(const char *name)
{
    return tare_starts_with(name, "operator") && strchr("!%&(*+,-/<=>[^|~ \"", name[8]);
}

static const char *without_arguments(struct tare_profile *profile,
                                     const struct tare_function *function)
{
    const char *name = function->name;
    char *brief = strlen(name) > LONGEST_NAME && name != function->symbol
                      ? tare_profile_alloc(profile, strlen(name) + 1, 1)
                      : NULL;
    if (!brief)
        return name;
    char *end = brief;
    for (int depth = 0; *name; name++) {
        if (tare_starts_with(name, anonymous)) {
            name += strlen(anonymous) - 1;
            continue;
        }
        if (depth == 0 && is_operator(name)) {
            size_t word = strlen(tare_starts_with(name, "operator(") ? "operator(" : "operator");
            end = mempcpy(end, name, word + strcspn(name + word, "("));
            break;
        }
        if (depth == 1 && tare_starts_with(name, ") const::")) { /* the function around a lambda */
            name += strlen(") const") - 1;
            depth = 0;
            continue;
        }
        if (depth == 1 && tare_starts_with(name, ") ")) /* const, or a clone's number */
            break;
        if (depth == 0 && *name == ' ')
            end = brief;
        else if (depth == 0 && *name != '<' && *name != '(')
            *end++ = *name;
        else
            depth += (*name == '<' || *name == '(') - (*name == '>' || *name == ')');
    }
    *end = '\0';
    return *brief ? brief : function->name;
}

const char *tare_short_name(struct tare_profile *profile, const struct tare_function *function)
{
    const char *name = without_arguments(profile, function);
    return function->has_namesake && *function->file
               ? tare_profile_printf(profile, "%s [%s]", name, function->file)
               : name;
}

const char *tare_list_names(struct tare_profile *profile, const char *const *names, size_t named,
                            size_t count)
{
    const char *text = "";
    for (size_t i = 0; i < named; i++) {
        const char *between = i + 1 == count ? " and " : ", ";
        text = tare_profile_printf(profile, "%s%s%s", text, i ? between : "", names[i]);
    }
    return count > named ? tare_profile_printf(profile, "%s and %zu more", text, count - named)
                         : text;
}
