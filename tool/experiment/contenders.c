#include "experiment/contenders.h"

#include "base/error.h"
#include "base/utf8.h"

#include <jansson.h>
#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wordexp.h>

/* The value of each {name}. */
struct bindings {
    const char *names[TARE_MOST_PARAMETERS + 1], *values[TARE_MOST_PARAMETERS + 1];
    int count;
};

static int binding_at(const struct bindings *bindings, const char *text)
{
    for (int i = 0; *text == '{' && i < bindings->count; i++) {
        size_t size = strlen(bindings->names[i]);
        if (strncmp(text + 1, bindings->names[i], size) == 0 && text[size + 1] == '}')
            return i;
    }
    return -1;
}

static const char *fill_in(struct tare_profile *memory, const char *text,
                           const struct bindings *bindings)
{
    char *filled = NULL;
    size_t size;
    FILE *stream = text ? open_memstream(&filled, &size) : NULL;
    if (!stream) {
        memory->incomplete = memory->incomplete || text;
        return text;
    }
    while (*text) {
        int i = binding_at(bindings, text);
        if (i < 0) {
            fputc(*text++, stream);
        } else {
            fputs(bindings->values[i], stream);
            text += strlen(bindings->names[i]) + 2;
        }
    }
    memory->incomplete = fclose(stream) != 0 || memory->incomplete;
    const char *copy = tare_profile_text(memory, filled ? filled : "");
    free(filled);
    return copy;
}

/* At commas; "\," is a comma and "\\" a backslash. */
static int split_values(struct tare_profile *memory, const char *text, struct tare_texts *values)
{
    char *to = tare_profile_alloc(memory, strlen(text) + 1, 1);
    if (!to)
        return tare_no_memory();
    values->count = 0;
    for (values->items[values->count++] = to; *text; text++) {
        if (*text != ',') {
            text += *text == '\\' && (text[1] == ',' || text[1] == '\\');
            *to++ = *text;
        } else if (values->count < TARE_MOST_COMMANDS) {
            values->items[values->count++] = ++to;
        } else {
            return tare_fail(E2BIG, "-L takes at most %d values", TARE_MOST_COMMANDS);
        }
    }
    return 0;
}

static int split_words(struct tare_profile *memory, const char *text, char ***argv)
{
    wordexp_t words;
    int result = wordexp(text, &words, WRDE_NOCMD);
    if (result == WRDE_BADCHAR || result == WRDE_CMDSUB)
        return tare_fail(EINVAL,
                         "'%s' seems to need a shell: add --shell sh, or quote any of "
                         "| & ; < > ( ) { } ` that is meant as text",
                         text);
    if (result != 0)
        return tare_fail(EINVAL, "'%s' cannot be split into words: is a quote left open?", text);
    size_t count = words.we_wordc;
    *argv = tare_profile_alloc(memory, count + 1, sizeof **argv);
    for (size_t i = 0; *argv && i < count; i++)
        (*argv)[i] = (char *)tare_profile_text(memory, words.we_wordv[i]);
    wordfree(&words);
    if (!*argv)
        return tare_no_memory();
    return count ? 0 : tare_fail(EINVAL, "a command is empty");
}

char **tare_contenders_script(const struct tare_contenders *contenders, const char *script)
{
    char *const *shell =
        contenders->shell ? contenders->shell : (char *const[]){_PATH_BSHELL, NULL};
    size_t count = 0;
    while (shell[count])
        count++;
    char **argv = tare_profile_alloc(contenders->memory, count + 3, sizeof *argv);
    if (argv) {
        memcpy(argv, shell, count * sizeof *argv);
        argv[count] = "-c";
        argv[count + 1] = (char *)script;
    }
    return argv;
}

const char *tare_shell_hint(const struct tare_contenders *contenders, const char *word)
{
    static const char *const shell_words[] = {".",     "!",  "case", "cd",     "eval",   "exec",
                                              "exit",  "if", "for",  "export", "source", "time",
                                              "while", ":",  "set",  "ulimit"};
    bool needs_shell = word[strcspn(word, "=/")] == '=';
    for (size_t i = 0; i < TARE_COUNT_OF(shell_words); i++)
        needs_shell = needs_shell || strcmp(word, shell_words[i]) == 0;
    return needs_shell && !contenders->shell ? "; it seems to need a shell: add --shell sh" : "";
}

struct scripts {
    const char *command, *prepare, *conclude, *build;
};

static char **script_for(struct tare_contenders *contenders, const char *text,
                         const struct bindings *bindings)
{
    return text ? tare_contenders_script(contenders, fill_in(contenders->memory, text, bindings))
                : NULL;
}

static int make_variants(struct tare_contenders *contenders, struct tare_contender *contender,
                         struct scripts scripts, struct bindings bindings, bool seeded)
{
    struct tare_profile *memory = contenders->memory;
    contender->variants =
        tare_profile_alloc(memory, (size_t)contenders->variant_count, sizeof *contender->variants);
    if (!contender->variants)
        return tare_no_memory();
    if (seeded)
        bindings.names[bindings.count++] = "seed";
    for (int i = 0; i < contenders->variant_count; i++) {
        struct tare_variant *variant = &contender->variants[i];
        if (seeded)
            bindings.values[bindings.count - 1] = tare_profile_printf(memory, "%d", i + 1);
        variant->text = fill_in(memory, scripts.command, &bindings);
        variant->prepare = script_for(contenders, scripts.prepare, &bindings);
        variant->conclude = script_for(contenders, scripts.conclude, &bindings);
        variant->build = fill_in(memory, scripts.build, &bindings);
        if (contenders->shell)
            variant->argv = tare_contenders_script(contenders, variant->text);
        else if (split_words(memory, variant->text, &variant->argv) < 0)
            return -EINVAL;
    }
    return 0;
}

/* The commands as typed, the reference first, with each choice of parameters. */
struct expansion {
    const struct tare_contender_options *options;
    struct tare_texts values[TARE_MOST_PARAMETERS];
    int typed, choices;
    int count;           /* for one revision */
    bool lone_reference; /* it names no parameter, so it runs for the first choice only */
};

/* Give one text, or one for each command as typed, or one for each that they expand to. */
static const char *text_for(const struct tare_texts *texts, const struct expansion *expansion,
                            int typed, int expanded)
{
    if (texts->count == 0)
        return NULL;
    return texts->items[texts->count == expansion->count   ? expanded
                        : texts->count == expansion->typed ? typed
                                                           : 0];
}

static bool mentions(struct tare_profile *memory, const char *text, const char *parameter)
{
    return strstr(text, tare_profile_printf(memory, "{%s}", parameter));
}

/* A parameter that only the hooks use would leave its commands with one name. */
static const char *name_with_parameters(struct tare_profile *memory, const char *text,
                                        const struct bindings *bindings,
                                        const struct tare_revision *revision)
{
    const char *name = fill_in(memory, text, bindings);
    for (int i = 0; i < bindings->count; i++)
        if (!mentions(memory, text, bindings->names[i]))
            name = tare_profile_printf(memory, "%s (%s = %s)", name, bindings->names[i],
                                       bindings->values[i]);
    if (!revision)
        return name;
    return tare_profile_printf(memory, "%s @ %s", name,
                               strcmp(revision->name, ".") ? revision->name : "working tree");
}

static double number_in(const char *text)
{
    char *end;
    double value = strtod(text, &end);
    return end != text && !*end && isfinite(value) ? value : NAN;
}

/* The first whose values are all numbers, or else the first. */
static int parameter_to_plot(const struct expansion *expansion)
{
    for (int i = 0; i < expansion->options->parameter_count; i++) {
        const struct tare_texts *values = &expansion->values[i];
        bool numbers = values->count > 1;
        for (int j = 0; j < values->count; j++)
            numbers = numbers && !isnan(number_in(values->items[j]));
        if (numbers)
            return i;
    }
    return 0;
}

static void describe_parameters(struct tare_profile *memory, struct tare_contender *contender,
                                const char *text, struct bindings bindings, int plotted)
{
    json_t *object = json_object();
    for (int i = 0; i < bindings.count; i++) {
        char *name = tare_text_valid(bindings.names[i]),
             *value = tare_text_valid(bindings.values[i]);
        memory->incomplete |= json_object_set_new(object, name, json_string(value)) < 0;
        free(name);
        free(value);
    }
    char *json = json_dumps(object, JSON_COMPACT);
    memory->incomplete |= !json;
    contender->parameters = tare_profile_text(memory, json);
    free(json);
    json_decref(object);
    contender->parameter = bindings.names[plotted];
    contender->parameter_value = number_in(bindings.values[plotted]);
    bindings.values[plotted] = tare_profile_printf(memory, "{%s}", bindings.names[plotted]);
    contender->family = name_with_parameters(memory, text, &bindings, contender->revision);
}

static int make_contender(struct tare_contenders *contenders, struct tare_contender *contender,
                          const struct expansion *expansion, int choice, int typed, int expanded)
{
    const struct tare_contender_options *options = expansion->options;
    struct tare_profile *memory = contenders->memory;
    struct bindings bindings = {.count = options->parameter_count}, shown = {0};
    for (int i = 0; i < bindings.count; choice /= expansion->values[i++].count) {
        bindings.names[i] = options->parameters[i].name;
        bindings.values[i] = expansion->values[i].items[choice % expansion->values[i].count];
    }
    int skipped = options->reference != NULL, own = typed - skipped, named = options->names.count;
    const char *command = own < 0 ? options->reference : options->commands.items[own];
    const char *text = own >= 0 && own < named && named <= options->commands.count
                           ? options->names.items[own]
                           : command;
    if (own >= 0 || !expansion->lone_reference)
        shown = bindings;
    contender->name = name_with_parameters(memory, text, &shown, contender->revision);
    if (named > options->commands.count && own >= 0 && expanded - skipped < named)
        contender->name = name_with_parameters(
            memory, fill_in(memory, options->names.items[expanded - skipped], &bindings),
            &(struct bindings){0}, contender->revision);
    if (shown.count)
        describe_parameters(memory, contender, text, shown, parameter_to_plot(expansion));
    contender->setup = fill_in(memory, options->setup, &bindings);
    contender->cleanup = fill_in(memory, options->cleanup, &bindings);
    struct scripts scripts = {command, text_for(&options->prepares, expansion, typed, expanded),
                              text_for(&options->concludes, expansion, typed, expanded),
                              options->build};
    return make_variants(contenders, contender, scripts, bindings, options->layouts > 0);
}

/* Like is compared with like: a revision with the first, for one command and choice; else a command
 * with the first, for one choice; else a choice with the first. */
static int make_all(struct tare_contenders *contenders, const struct expansion *expansion)
{
    const struct tare_contender_options *options = expansion->options;
    int revisions = options->revision_count ?: 1, place = 0, first_of_choice = 0, result = 0;
    for (int i = 0; i < expansion->choices * expansion->typed * revisions && result == 0; i++) {
        int revision = i % revisions, typed = i / revisions % expansion->typed;
        int choice = i / revisions / expansion->typed;
        if (typed == 0 && choice > 0 && expansion->lone_reference)
            continue;
        if (typed == 0 && expansion->typed > 1)
            first_of_choice = place;
        struct tare_contender *contender = &contenders->items[place];
        contender->revision = options->revision_count ? &options->revisions[revision] : NULL;
        contender->baseline = revisions > 1 ? place - revision : first_of_choice;
        result =
            make_contender(contenders, contender, expansion, choice, typed, place++ / revisions);
    }
    return result;
}

static int check_hooks(const char *option, int given, const struct expansion *expansion)
{
    if (given > 1 && given != expansion->typed && given != expansion->count)
        return tare_fail(EINVAL, "give %s once, or once for each of the %d commands", option,
                         expansion->count);
    return 0;
}

static int expand(struct tare_contenders *contenders, struct expansion *expansion)
{
    const struct tare_contender_options *options = expansion->options;
    expansion->typed = options->commands.count + (options->reference != NULL);
    expansion->choices = 1;
    expansion->lone_reference = options->reference;
    for (int i = 0; i < options->parameter_count && expansion->choices <= TARE_MOST_COMMANDS; i++) {
        if (split_values(contenders->memory, options->parameters[i].values, &expansion->values[i]) <
            0)
            return -EINVAL;
        expansion->choices *= expansion->values[i].count;
        expansion->lone_reference =
            expansion->lone_reference &&
            !mentions(contenders->memory, options->reference, options->parameters[i].name);
    }
    expansion->count = expansion->choices * (expansion->typed - expansion->lone_reference) +
                       expansion->lone_reference;
    contenders->count = expansion->count * (options->revision_count ?: 1);
    if (contenders->count > TARE_MOST_COMMANDS)
        return tare_fail(E2BIG, "%s more than %d commands",
                         options->parameter_count ? "-L gives" : "that makes", TARE_MOST_COMMANDS);
    if (options->names.count > expansion->count)
        return tare_fail(EINVAL, "there are more names (%d) than commands (%d)",
                         options->names.count, expansion->count);
    return check_hooks("--prepare", options->prepares.count, expansion)
               ?: check_hooks("--conclude", options->concludes.count, expansion);
}

int tare_contenders_make(struct tare_contenders *contenders,
                         const struct tare_contender_options *options)
{
    *contenders = (struct tare_contenders){.variant_count = (int)options->layouts ?: 1,
                                           .memory = tare_profile_new()};
    struct tare_profile *memory = contenders->memory;
    if (!memory)
        return tare_no_memory();
    struct expansion expansion = {.options = options};
    int result = expand(contenders, &expansion);
    const char *shell = options->shell;
    if (result == 0 && shell && strcmp(shell, "none") != 0)
        result = split_words(memory, strcmp(shell, "default") != 0 ? shell : _PATH_BSHELL,
                             &contenders->shell);
    if (result == 0)
        contenders->items =
            tare_profile_alloc(memory, (size_t)contenders->count, sizeof *contenders->items);
    if (result == 0 && contenders->items)
        result = make_all(contenders, &expansion);
    return result == 0 && memory->incomplete ? tare_no_memory() : result;
}
