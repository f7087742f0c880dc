/* What the compared commands read and write, and what tare itself shows meanwhile. */
#include "cli/compare.h"

#include "analysis/compare/comparisons.h"
#include "base/error.h"
#include "base/number.h"
#include "base/utf8.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHOWN_ERROR_BYTES = 8192, BAR_CELLS = 16, REDRAW_NS = 100000000 };

static void *drain(void *context)
{
    static char discarded[65536];
    const struct tare_streams *streams = context;
    while (read(streams->drained, discarded, sizeof discarded) > 0)
        continue;
    return NULL;
}

static int open_pipe(struct tare_streams *streams)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return tare_fail(errno, "--output pipe: %s", strerror(errno));
    streams->drained = ends[0];
    streams->fds[1] = ends[1];
    /* Ctrl-C must reach the thread that waits for the command. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&streams->drainer, NULL, drain, streams);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    streams->drains = error == 0;
    return error ? tare_fail(error, "--output pipe: %s", strerror(error)) : 0;
}

static int open_input(struct tare_streams *streams, const char *where)
{
    if (!where || strcmp(where, "null") == 0)
        return 0;
    streams->fds[0] = open(where, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (streams->fds[0] < 0)
        return tare_fail(errno, "--input %s: %s", where, strerror(errno));
    struct stat file;
    if (fstat(streams->fds[0], &file) == 0 && S_ISDIR(file.st_mode))
        return tare_fail(EISDIR, "--input %s: %s", where, strerror(EISDIR));
    if (lseek(streams->fds[0], 0, SEEK_SET) < 0)
        return tare_fail(ESPIPE, "--input %s can be read only once; save it in a file", where);
    fcntl(streams->fds[0], F_SETFL, 0);
    streams->rewinds_input = true;
    return 0;
}

static int open_output(struct tare_streams *streams, const char *where)
{
    if (!where || strcmp(where, "null") == 0)
        return 0;
    if (strcmp(where, "pipe") == 0)
        return open_pipe(streams);
    if (strcmp(where, "inherit") == 0) {
        streams->fds[1] = streams->fds[2] = -1;
        return 0;
    }
    /* Elsewhere in tare a report is exported, so this is an easy slip, and would cost a file. */
    if (!strchr(where, '/') && tare_format_of_path(where) != TARE_FORMAT_TEXT)
        return tare_fail(EINVAL,
                         "--output is for the commands' stdout, and -o %s for the report; write "
                         "./%s if you mean the former",
                         where, where);
    streams->fds[1] = open(where, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    streams->truncates_output = true;
    return streams->fds[1] < 0 ? tare_fail(errno, "--output %s: %s", where, strerror(errno)) : 0;
}

int tare_streams_open(struct tare_streams *streams, const struct tare_compare_options *options)
{
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    *streams = (struct tare_streams){.fds = {null, null, null}, .null = null};
    if (null < 0)
        return tare_fail(errno, "/dev/null: %s", strerror(errno));
    int result = open_input(streams, options->input);
    if (result == 0)
        result = open_output(streams, options->command_output);
    if (result < 0 || streams->fds[2] < 0)
        return result;
    streams->fds[2] = memfd_create("stderr", MFD_CLOEXEC);
    if (streams->fds[2] < 0)
        return tare_fail(errno, "cannot keep the commands' stderr: %s", strerror(errno));
    streams->keeps_errors = true;
    return 0;
}

static void empty(int fd)
{
    if (lseek(fd, 0, SEEK_END) > 0 && ftruncate(fd, 0) == 0)
        lseek(fd, 0, SEEK_SET);
}

void tare_streams_reset(const struct tare_streams *streams)
{
    if (streams->rewinds_input)
        lseek(streams->fds[0], 0, SEEK_SET);
    if (streams->truncates_output)
        empty(streams->fds[1]);
    if (streams->keeps_errors)
        empty(streams->fds[2]);
}

void tare_streams_show_errors(const struct tare_streams *streams)
{
    char text[SHOWN_ERROR_BYTES + 1], *rest = text;
    off_t end = streams->keeps_errors ? lseek(streams->fds[2], 0, SEEK_END) : 0;
    off_t start = end > SHOWN_ERROR_BYTES ? end - SHOWN_ERROR_BYTES : 0;
    ssize_t size = end > 0 ? pread(streams->fds[2], text, SHOWN_ERROR_BYTES, start) : 0;
    if (size <= 0)
        return;
    for (ssize_t i = 0; i < size; i++)
        if (text[i] == '\0' || text[i] == '\t')
            text[i] = ' ';
    text[size - (text[size - 1] == '\n')] = '\0';
    fputs(start ? "The end of its stderr:\n" : "Its stderr:\n", stderr);
    for (const char *line; (line = strsep(&rest, "\n"));) {
        char *safe = tare_text_printable(line);
        fprintf(stderr, "  %s\n", safe ? safe : "");
        free(safe);
    }
}

void tare_streams_close(struct tare_streams *streams)
{
    if (streams->drains) {
        /* A command may have left a child that still holds the pipe. */
        pthread_cancel(streams->drainer);
        pthread_join(streams->drainer, NULL);
        close(streams->drained);
    }
    for (int i = 0; i < 3; i++)
        if (streams->fds[i] >= 0 && streams->fds[i] != streams->null)
            close(streams->fds[i]);
    if (streams->null >= 0)
        close(streams->null);
}

struct tare_progress tare_progress_start(const struct tare_compare_options *options)
{
    const char *term = getenv("TERM"), *output = options->command_output;
    int width = tare_output_style(&options->output, stderr).width;
    return (struct tare_progress){.enabled = isatty(STDERR_FILENO) &&
                                             !(term && strcmp(term, "dumb") == 0) &&
                                             !(output && strcmp(output, "inherit") == 0),
                                  .width = width > 0 ? width : 80};
}

void tare_progress_say(struct tare_progress *progress, const char *text)
{
    char *safe = progress->enabled ? tare_text_printable(text) : NULL;
    if (!safe)
        return;
    size_t used = 0, size;
    for (int room = progress->width - 1; safe[used]; used += size)
        if ((room -= tare_character_width(tare_utf8_decode(safe + used, &size))) < 0)
            break;
    fprintf(stderr, "\r%.*s\033[K", (int)used, safe);
    progress->drawn = true;
    free(safe);
}

static void write_estimate(FILE *line, const struct tare_rounds *rounds, int command, int commands)
{
    struct tare_glance glance = tare_rounds_glance(rounds, command);
    const struct tare_change *change = &glance.change;
    if (!glance.counter)
        return;
    if (command == 0)
        fprintf(line, "  %s %s", glance.counter, tare_number(glance.median, glance.unit).text);
    else
        fprintf(line, "  %d: %s", command + 1, tare_percent_label(change->percent).text);
    if (command > 0 && commands == 2 && change->method == TARE_METHOD_SIGN)
        fprintf(line, " (%s … %s)", tare_percent_label(change->low).text,
                tare_percent_label(change->high).text);
}

void tare_progress_show(struct tare_progress *progress, const struct tare_rounds *rounds,
                        int commands, int64_t round, double done)
{
    enum { MOST_SHOWN = 8 };
    int64_t start = progress->enabled ? tare_monotonic_ns() : 0;
    char text[512] = "";
    FILE *line = progress->enabled && start >= progress->next_ns
                     ? fmemopen(text, sizeof text - 1, "w")
                     : NULL;
    if (!line)
        return;
    for (int i = 0; i < BAR_CELLS; i++)
        fputs(i + 0.5 < done * BAR_CELLS ? "━" : "┄", line);
    fprintf(line, " run %" PRId64, round);
    for (int i = 0; i < commands && i < MOST_SHOWN; i++)
        write_estimate(line, rounds, i, commands);
    fclose(line);
    tare_progress_say(progress, text);
    /* However many runs there are to sort, drawing takes a hundredth of the time at most. */
    int64_t pause = 100 * (tare_monotonic_ns() - start);
    progress->next_ns = start + (pause > REDRAW_NS ? pause : REDRAW_NS);
}

void tare_progress_clear(struct tare_progress *progress)
{
    if (progress->drawn)
        fputs("\r\033[K", stderr);
    progress->drawn = false;
}
