/* tare report: read, merge, audit and show. */
#include "analysis/audit/audit.h"
#include "analysis/layers/roofline.h"
#include "analysis/metrics/metrics.h"
#include "base/error.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "model/merge.h"

#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: tare report [OPTIONS] FILE...\n\n"
    "Shows and audits a tare profile, the output of perf stat, poop or hyperfine, a\n"
    "Chrome trace, a table of layers, device records or a firmware log. The content\n"
    "picks the reader, gzip is unpacked, and - is stdin. Several files are merged.\n\n"
    "      --peak-macs N      the most MACs that the device does in a cycle\n"
    "      --peak-bandwidth N the most bytes that it moves in a cycle\n"
    "  -M, --metrics LIST     also work out these sets, metrics or NAME=FORMULA\n";

static const char examples[] =
    "  -h, --help             show this help\n\n"
    "Examples:\n"
    "  tare report run.json -o run.html\n"
    "  tare report worker-*.json\n"
    "  tare report -M 'faults-per-ms=1e6 * page-faults / wall-time' run.json\n"
    "  tare report --peak-macs 256 model_per-layer.csv\n"
    "  perf stat -x, -o perf.csv ./app && tare report --strict perf.csv\n";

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

static int read_files(const struct tare_import_options *options, char **paths, int count,
                      struct tare_profile **profile)
{
    int result = tare_import(paths[0], options, profile);
    for (int i = 1; i < count && result == 0; i++)
        result = merge_file(*profile, paths[i], options);
    if (result == 0 && count > 1) {
        drop_comparisons(*profile);
        tare_profile_settle(*profile);
        tare_audit_merged(*profile);
    }
    return result;
}

struct peaks {
    double macs, bandwidth; /* 0 if not given */
};

static int take_peak(const struct tare_option *option)
{
    char *end;
    double peak = *(double *)option->place = strtod(optarg, &end);
    if (*end || !(peak >= 1e-6 && peak <= 1e12))
        return tare_fail(EINVAL, "--%s takes a positive number for one cycle, not '%s'",
                         option->name, optarg);
    return 0;
}

/* A stored profile keeps the peaks that are not given anew. */
static int apply_peaks(struct tare_profile *profile, struct peaks peaks)
{
    size_t layers = 0;
    for (struct tare_scope *run = profile->first_root; run; run = run->next_sibling) {
        if (peaks.macs > 0)
            run->details.peak_macs = peaks.macs;
        if (peaks.bandwidth > 0)
            run->details.peak_bandwidth = peaks.bandwidth;
        layers += tare_roofline_apply(profile, run);
    }
    if (layers == 0 && peaks.macs + peaks.bandwidth > 0)
        return tare_fail(
            EINVAL,
            "a roof needs layers with %s, and with cycles or a clock rate (--columns clock=HZ)",
            peaks.macs > 0 ? "MACs" : "bytes");
    return 0;
}

static int report(const struct tare_shared_options *shared, const char *metrics_text,
                  struct peaks peaks, char **paths, int count)
{
    if (count == 0) {
        tare_set_error("name a file to report, or - for stdin; try 'tare report --help'");
        return tare_cli_fail(2);
    }
    struct tare_metrics *metrics = NULL;
    struct tare_profile *profile = NULL;
    int result = tare_metrics_parse_stored(&metrics, metrics_text);
    if (result == 0)
        result = tare_output_check(&shared->output);
    if (result == 0)
        result = read_files(&shared->import, paths, count, &profile);
    if (result == 0)
        result = apply_peaks(profile, peaks);
    if (result == 0) {
        tare_metrics_apply(metrics, profile);
        /* Each side of a diff was audited on its own. */
        if (profile->details.view != TARE_VIEW_DIFF)
            tare_audit(profile);
    }
    int status = tare_cli_conclude(&shared->output, profile, result);
    tare_profile_free(profile);
    tare_metrics_free(metrics);
    return status;
}

int tare_cli_report(int argc, char **argv)
{
    struct tare_shared_options shared = {0};
    char *metrics = NULL;
    struct peaks peaks = {0};
    const struct tare_option options[] = {
        {"metrics", 'M', .list = &metrics},
        {"peak-macs", .take = take_peak, .place = &peaks.macs},
        {"peak-bandwidth", .take = take_peak, .place = &peaks.bandwidth},
        {0}};
    struct tare_syntax syntax = {usage, examples, options, &shared, .imports = true};
    int status = tare_options_parse(&syntax, argc, argv) < 0
                     ? tare_cli_fail(2)
                     : report(&shared, metrics, peaks, argv + optind, argc - optind);
    free(metrics);
    return status;
}
