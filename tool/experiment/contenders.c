#include "experiment/contenders.h"

#include "base/error.h"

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

static int make_variants(struct tare_contenders *contenders, struct tare_contender *contender,
                         const char *command, const char *prepare, const char *build,
                         struct bindings bindings)
{
    struct tare_profile *memory = contenders->memory;
    contender->variants =
        tare_profile_alloc(memory, (size_t)contenders->variant_count, sizeof *contender->variants);
    if (!contender->variants)
        return tare_no_memory();
    if (build)
        bindings.names[bindings.count++] = "seed";
    for (int i = 0; i < contenders->variant_count; i++) {
        struct tare_variant *variant = &contender->variants[i];
        if (build)
            bindings.values[bindings.count - 1] = tare_profile_printf(memory, "%d", i + 1);
        variant->text = fill_in(memory, command, &bindings);
        if (prepare)
            variant->prepare =
                tare_contenders_script(contenders, fill_in(memory, prepare, &bindings));
        variant->build = fill_in(memory, build, &bindings);
        if (contenders->shell)
            variant->argv = tare_contenders_script(contenders, variant->text);
        else if (split_words(memory, variant->text, &variant->argv) < 0)
            return -EINVAL;
    }
    return 0;
}

/* An option may be given once, for each command as typed, or for each that they expand to. */
static const char *text_for(const struct tare_texts *texts, int index, int typed, int expanded)
{
    if (texts->count == 0)
        return NULL;
    return texts->items[texts->count == expanded ? index
                        : texts->count == typed  ? index % typed
                                                 : 0];
}

/* A parameter that only the hooks use would leave its commands with one name. */
static const char *name_with_parameters(struct tare_profile *memory, const char *text,
                                        const struct bindings *bindings)
{
    const char *name = fill_in(memory, text, bindings);
    for (int i = 0; i < bindings->count; i++)
        if (!strstr(text, tare_profile_printf(memory, "{%s}", bindings->names[i])))
            name = tare_profile_printf(memory, "%s (%s = %s)", name, bindings->names[i],
                                       bindings->values[i]);
    return name;
}

static int make_contender(struct tare_contenders *contenders, int index,
                          const struct tare_contender_options *options,
                          const struct tare_texts *values)
{
    int typed = options->commands.count;
    struct bindings bindings = {.count = options->parameter_count};
    for (int i = 0, rest = index / typed; i < bindings.count; rest /= values[i++].count) {
        bindings.names[i] = options->parameters[i].name;
        bindings.values[i] = values[i].items[rest % values[i].count];
    }
    struct tare_profile *memory = contenders->memory;
    struct tare_contender *contender = &contenders->items[index];
    const char *command = options->commands.items[index % typed];
    int named = options->names.count;
    if (named > typed && index < named)
        contender->name = fill_in(memory, options->names.items[index], &bindings);
    else
        contender->name = name_with_parameters(
            memory,
            named <= typed && index % typed < named ? options->names.items[index % typed] : command,
            &bindings);
    contender->setup = fill_in(memory, options->setup, &bindings);
    contender->cleanup = fill_in(memory, options->cleanup, &bindings);
    return make_variants(contenders, contender, command,
                         text_for(&options->prepares, index, typed, contenders->count),
                         options->build, bindings);
}

static int count_contenders(struct tare_contenders *contenders,
                            const struct tare_contender_options *options, struct tare_texts *values)
{
    int typed = options->commands.count, prepares = options->prepares.count, count = typed;
    for (int i = 0; i < options->parameter_count; i++) {
        if (split_values(contenders->memory, options->parameters[i].values, &values[i]) < 0)
            return -EINVAL;
        count *= values[i].count;
        if (count > TARE_MOST_COMMANDS)
            return tare_fail(E2BIG, "-L gives more than %d commands", TARE_MOST_COMMANDS);
    }
    if (options->names.count > count)
        return tare_fail(EINVAL, "there are more names (%d) than commands (%d)",
                         options->names.count, count);
    if (prepares > 1 && prepares != typed && prepares != count)
        return tare_fail(EINVAL, "give --prepare once, or once for each of the %d commands", count);
    contenders->count = count;
    return 0;
}

int tare_contenders_make(struct tare_contenders *contenders,
                         const struct tare_contender_options *options)
{
    *contenders = (struct tare_contenders){
        .variant_count = options->build ? (int)options->layouts : 1, .memory = tare_profile_new()};
    struct tare_profile *memory = contenders->memory;
    if (!memory)
        return tare_no_memory();
    struct tare_texts values[TARE_MOST_PARAMETERS];
    int result = count_contenders(contenders, options, values);
    const char *shell = options->shell;
    if (result == 0 && shell && strcmp(shell, "none") != 0)
        result = split_words(memory, strcmp(shell, "default") != 0 ? shell : _PATH_BSHELL,
                             &contenders->shell);
    contenders->items =
        tare_profile_alloc(memory, (size_t)contenders->count, sizeof *contenders->items);
    for (int i = 0; result == 0 && contenders->items && i < contenders->count; i++)
        result = make_contender(contenders, i, options, values);
    return result == 0 && memory->incomplete ? tare_no_memory() : result;
}
