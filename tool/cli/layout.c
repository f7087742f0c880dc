#include "layout/layout.h"
#include "base/error.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "layout/hot.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

enum { MOST_HOT_OPTIONS = 64 };

struct request {
    struct tare_shared_options shared;
    struct tare_geometry cache;
    const char *hot[MOST_HOT_OPTIONS];
    int hot_count;
    char **paths;
    int path_count;
};

static const char usage[] =
    "Usage: tare layout [OPTIONS] ELF [ELF]\n\n"
    "Predict which functions evict one another from the instruction cache in a loop.\n"
    "Given two builds, first tell the code that changed from the code that only moved.\n\n"
    "      --icache SIZE,WAYS,LINE  the cache, in bytes (32K,8,64)\n"
    "      --hot FUNCTIONS    names or patterns with commas between, or a .json profile\n"
    "                         from 'tare stat --simulate --functions'; by default, with\n"
    "                         two builds, a guess from what changed and from the loops\n";

static const char examples[] = "  -h, --help             show this help\n\n"
                               "Examples:\n"
                               "  tare layout --icache 4096,1,32 --hot conv,requant firmware.elf\n"
                               "  tare layout --icache 4096,1,32 before.elf after.elf\n"
                               "  tare stat --simulate --functions -o hot.json -- ./app\n"
                               "  tare layout --hot hot.json ./app\n";

static int take_cache(const struct tare_option *option)
{
    return tare_geometry_parse(option->place, "--icache", optarg);
}

static int add_hot(const struct tare_option *option)
{
    struct request *request = option->place;
    if (request->hot_count == MOST_HOT_OPTIONS)
        return tare_fail(EINVAL, "too many --hot options; put commas between the names");
    request->hot[request->hot_count++] = optarg;
    return 0;
}

static bool wants_timeline(const struct tare_output *output)
{
    bool wanted = output->format == TARE_FORMAT_PERFETTO;
    for (size_t i = 0; i < output->path_count; i++)
        wanted |= tare_format_of_path(output->paths[i]) == TARE_FORMAT_PERFETTO;
    return wanted;
}

static int parse(struct request *request, int argc, char **argv)
{
    const struct tare_option options[] = {{"icache", .take = take_cache, .place = &request->cache},
                                          {"hot", .take = add_hot, .place = request},
                                          {0}};
    struct tare_syntax syntax = {usage, examples, options, .shared = &request->shared};
    if (tare_geometry_parse(&request->cache, "--icache", TARE_DEFAULT_L1) < 0 ||
        tare_options_parse(&syntax, argc, argv) < 0)
        return -EINVAL;
    request->paths = argv + optind;
    request->path_count = argc - optind;
    if (request->path_count < 1 || request->path_count > 2)
        return tare_fail(EINVAL, "layout takes one ELF file or two; see 'tare layout --help'");
    if (wants_timeline(&request->shared.output))
        return tare_fail(EINVAL, "a layout has no timeline to write for Perfetto");
    return tare_output_check(&request->shared.output);
}

/* A bare word is a function even if a file has that name: the program itself often does. */
static bool names_a_profile(const char *text)
{
    return fnmatch("*.json", text, FNM_CASEFOLD) == 0 ||
           fnmatch("*.json.gz", text, FNM_CASEFOLD) == 0 || strcmp(text, "-") == 0 ||
           (strchr(text, '/') && access(text, F_OK) == 0);
}

static int mark_from_profile(struct tare_binary *builds, int count, const char *path)
{
    struct tare_profile *profile = NULL;
    int result = tare_import(path, &(struct tare_import_options){0}, &profile);
    if (result < 0)
        return result;
    result = tare_hot_from_profile(builds, count, profile, path);
    tare_profile_free(profile);
    return result;
}

static int mark_hot(const struct request *request, struct tare_binary *builds, const char **rule)
{
    int count = request->path_count, result = 0;
    if (request->hot_count == 0 && count == 1)
        return tare_fail(EINVAL, "which functions are hot? Give --hot their names or a profile "
                                 "with functions, or give a second build");
    *rule = request->hot_count ? "those named" : NULL;
    for (int i = 0; result >= 0 && i < request->hot_count; i++) {
        if (names_a_profile(request->hot[i])) {
            *rule = "those with at least 0.1% of the program's own instructions in the profile";
            result = mark_from_profile(builds, count, request->hot[i]);
        } else {
            result = tare_hot_from_names(builds, count, request->hot[i]);
        }
    }
    return result;
}

static int open_builds(const struct request *request, struct tare_binary builds[2])
{
    int result = tare_binary_open(&builds[0], request->paths[0]);
    if (result < 0 || request->path_count == 1)
        return result;
    result = tare_binary_open(&builds[1], request->paths[1]);
    if (result < 0)
        return result;
    if (builds[0].machine != builds[1].machine || builds[0].wide != builds[1].wide)
        return tare_fail(EINVAL, "%s and %s are built for different CPUs", builds[0].path,
                         builds[1].path);
    return tare_binary_pair(&builds[0], &builds[1]);
}

static int analyse(const struct request *request, struct tare_profile *profile)
{
    struct tare_binary builds[2] = {0};
    const char *rule = "";
    int result = open_builds(request, builds);
    if (result >= 0)
        result = mark_hot(request, builds, &rule);
    if (result >= 0)
        result = tare_layout_profile(builds, request->path_count, request->cache, rule, profile);
    tare_binary_close(&builds[0]);
    tare_binary_close(&builds[1]);
    return result;
}

int tare_cli_layout(int argc, char **argv)
{
    struct request request = {0};
    if (parse(&request, argc, argv) < 0)
        return tare_cli_fail(2);
    struct tare_profile *profile = tare_profile_new();
    int result = profile ? analyse(&request, profile) : tare_no_memory();
    int status = tare_cli_conclude(&request.shared.output, profile, result);
    tare_profile_free(profile);
    return status;
}
