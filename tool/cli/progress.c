#include "cli/progress.h"

#include "analysis/compare/comparisons.h"
#include "base/number.h"
#include "base/utf8.h"
#include "launch/interrupt.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BAR_CELLS = 16, MOST_SHOWN = 8, REDRAW_NS = 100000000 };

struct tare_progress tare_progress_start(int width)
{
    const char *term = getenv("TERM");
    return (struct tare_progress){.enabled =
                                      isatty(STDERR_FILENO) && !(term && strcmp(term, "dumb") == 0),
                                  .width = width > 0 ? width : 80};
}

void tare_progress_say(void *context, const char *text)
{
    struct tare_progress *progress = context;
    char *safe = progress->enabled ? tare_text_printable(text) : NULL;
    if (!safe)
        return;
    fprintf(stderr, "\r%.*s\033[K", (int)tare_text_fitting(safe, progress->width - 1), safe);
    progress->drawn = true;
    free(safe);
}

static void write_estimate(FILE *line, const struct tare_rounds *rounds, int command)
{
    struct tare_glance glance = tare_rounds_glance(rounds, command);
    const struct tare_change *change = &glance.change;
    if (!glance.counter)
        return;
    if (command == tare_rounds_baseline(rounds, command))
        fprintf(line, "  %s %s", glance.counter, tare_number(glance.median, glance.unit).text);
    else
        fprintf(line, "  %d: %s", command + 1, tare_percent_label(change->percent).text);
    if (command > 0 && rounds->options.commands == 2 && change->method == TARE_METHOD_SIGN)
        fprintf(line, " (%s … %s)", tare_percent_label(change->low).text,
                tare_percent_label(change->high).text);
}

void tare_progress_show(void *context, const struct tare_rounds *rounds, int64_t round, double done)
{
    struct tare_progress *progress = context;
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
    for (int i = 0; i < rounds->options.commands && i < MOST_SHOWN; i++)
        write_estimate(line, rounds, i);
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
