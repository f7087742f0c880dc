/* tare report: read, merge, audit and show. */
#include "analysis/audit/audit.h"
#include "analysis/metrics/metrics.h"
#include "base/error.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "model/merge.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct request {
    struct tare_shared_options shared;
    char *metrics;
};

static void print_help(void)
{
    printf("Usage: tare report [OPTIONS] FILE...\n\n"
           "Shows and audits a tare profile, perf stat -x or -j output, hyperfine's JSON, a\n"
           "Chrome trace, device records or a firmware log. The content picks the reader,\n"
           "gzip is unpacked, and - is stdin. Several files are merged.\n\n"
           "  -M, --metrics LIST     also work out these sets, metrics or NAME=FORMULA\n"
           "%s%s"
           "  -h, --help             show this help\n\n"
           "Examples:\n"
           "  tare report run.json -o run.html\n"
           "  tare report worker-*.json\n"
           "  tare report -M 'faults-per-ms=1e6 * page-faults / wall-time' run.json\n"
           "  perf stat -x, -o perf.csv ./app && tare report --strict perf.csv\n",
           tare_output_help, tare_import_help);
}

static int parse(struct request *request, int argc, char **argv)
{
    static const struct option options[] = {
        TARE_OUTPUT_OPTIONS, TARE_IMPORT_OPTIONS, {"metrics", required_argument, NULL, 'M'}, {0}};
    for (int option; (option = getopt_long(argc, argv, ":o:M:h", options, NULL)) != -1;) {
        int result = option == 'M' ? tare_option_join(&request->metrics, optarg)
                                   : tare_option_shared(&request->shared, option, argv);
        if (result < 0)
            return result;
    }
    if (optind == argc && !request->shared.help)
        return tare_fail(EINVAL, "name a file to report, or - for stdin; try 'tare report --help'");
    return 0;
}

static bool can_merge(const struct tare_profile *profile)
{
    return profile->details.view != TARE_VIEW_DIFF && profile->details.view != TARE_VIEW_LAYOUT;
}

/* Verdicts reached on one file do not describe the merged numbers. */
static void drop_comparisons(struct tare_profile *profile)
{
    profile->comparison_count = 0;
    profile->details.view = TARE_VIEW_PLAIN;
    profile->details.rounds = TARE_ABSENT;
}

static int merge_file(struct tare_profile *profile, const char *path,
                      const struct tare_import_options *options)
{
    struct tare_profile *more;
    int result = tare_import(path, options, &more);
    if (result < 0)
        return result;
    if (!can_merge(profile) || !can_merge(more))
        result = tare_fail(EINVAL, "a diff or a layout cannot be merged; report it on its own");
    else
        result = tare_profile_merge(profile, more);
    tare_profile_free(more);
    return result < 0 ? tare_fail(-result, "%s: %s", path, tare_last_error()) : 0;
}

static int read_files(const struct request *request, char **paths, int count,
                      struct tare_profile **profile)
{
    int result = tare_import(paths[0], &request->shared.import, profile);
    for (int i = 1; i < count && result == 0; i++)
        result = merge_file(*profile, paths[i], &request->shared.import);
    if (result == 0 && count > 1) {
        drop_comparisons(*profile);
        tare_profile_settle(*profile);
        tare_audit_merged(*profile);
    }
    return result;
}

static int report(const struct request *request, char **paths, int count)
{
    struct tare_metrics *metrics = NULL;
    struct tare_profile *profile = NULL;
    int result = tare_metrics_parse_stored(&metrics, request->metrics);
    if (result == 0)
        result = tare_output_check(&request->shared.output);
    if (result == 0)
        result = read_files(request, paths, count, &profile);
    if (result == 0) {
        tare_metrics_apply(metrics, profile);
        /* Each side of a diff was audited on its own. */
        if (profile->details.view != TARE_VIEW_DIFF)
            tare_audit(profile);
    }
    int status = tare_cli_conclude(&request->shared.output, profile, result);
    tare_profile_free(profile);
    tare_metrics_free(metrics);
    return status;
}

int tare_cli_report(int argc, char **argv)
{
    struct request request = {0};
    int status = 0;
    if (parse(&request, argc, argv) < 0)
        status = tare_cli_fail(2);
    else if (request.shared.help)
        print_help();
    else
        status = report(&request, argv + optind, argc - optind);
    free(request.metrics);
    return status;
}
