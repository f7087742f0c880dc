#include "cli/commands.h"
#include "model/model.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} subcommands[] = {
    {"stat", tare_cli_stat, "count a command and its regions, a process or a CPU"},
    {"compare", tare_cli_compare, "run commands in turn and say whether they differ"},
    {"report", tare_cli_report, "show and audit profiles, logs, traces and device records"},
    {"diff", tare_cli_diff, "compare two stored results, or gate CI on them"},
    {"layout", tare_cli_layout, "tell changed code from moved code, and find cache conflicts"},
    {"list", tare_cli_list, "show the events that open on this machine"},
    {"doctor", tare_cli_doctor, "check this machine's counters and settings"},
};

static void print_help(FILE *stream)
{
    fputs("Usage: tare COMMAND [OPTIONS]\n\n"
          "Performance counters that say what they cover and what they cost.\n\n",
          stream);
    for (size_t i = 0; i < TARE_COUNT_OF(subcommands); i++)
        fprintf(stream, "  %-9s%s\n", subcommands[i].name, subcommands[i].summary);
    fputs("\nExamples:\n"
          "  tare stat -- gzip -k notes.txt\n"
          "  tare compare './old input' './new input'\n"
          "  tare diff --fail-above instructions=2% before.json after.json\n\n"
          "'tare COMMAND --help' lists a command's options.\n",
          stream);
}

/* So that no file of tare's becomes a standard stream. They still refuse reading and writing. */
static void fill_closed_streams(void)
{
    for (int fd = 0; fd <= 2; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_PATH | O_CLOEXEC);
}

int main(int argc, char **argv)
{
    fill_closed_streams();
    if (argc < 2) {
        print_help(stderr);
        return 2;
    }
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
        print_help(stdout);
        return 0;
    }
    if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V")) {
        puts("tare " TARE_VERSION);
        return 0;
    }
    for (size_t i = 0; i < TARE_COUNT_OF(subcommands); i++)
        if (!strcmp(argv[1], subcommands[i].name))
            return subcommands[i].run(argc - 1, argv + 1);
    fputs("tare: unknown command; 'tare --help' lists them\n", stderr);
    return 2;
}
