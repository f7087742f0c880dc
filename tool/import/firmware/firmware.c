/* Firmware's serial output, as a terminal program saved it. */
#include "import/firmware/firmware.h"

#include "base/error.h"

#include <inttypes.h>
#include <string.h>

enum { LONGEST_LINE = 2048 };

/* Gives the last byte of the escape sequence that begins at `at`. */
static const char *end_of_escape(const char *at, const char *end)
{
    if (at + 1 == end || at[1] != '[')
        return at;
    const char *last = at + 2;
    while (last < end && *last >= ' ' && *last <= '?')
        last++;
    return last < end && *last >= '@' && *last <= '~' ? last : last - 1;
}

/* Copies a line without colours, NULs or trailing space, and gives the next. Whatever matters comes
 * last on a line, so of a long one it keeps the end. */
static const char *take_line(struct tare_log *log, const char *at, const char *end, char *line)
{
    size_t size = 0;
    for (; at < end && *at != '\n' && *at != '\r'; at++) {
        if (size == 2 * LONGEST_LINE)
            memcpy(line, line + LONGEST_LINE, size = LONGEST_LINE);
        if (*at == '\033')
            at = end_of_escape(at, end);
        else if (*at)
            line[size++] = *at == '\t' ? ' ' : *at;
    }
    while (size && line[size - 1] == ' ')
        size--;
    line[size] = '\0';

    log->line++;
    log->line_is_cut = at == end;
    while (at < end && *at == '\r' && at + 1 < end && (at[1] == '\r' || at[1] == '\n'))
        at++;
    if (at + 1 < end && at[0] == '\n' && at[1] == '\r' && (at + 2 == end || at[2] != '\n'))
        at++;
    return at < end ? at + 1 : end;
}

static bool scan(struct tare_log *log, const char *text, size_t size, int64_t tick_cycles)
{
    *log = (struct tare_log){.memory = tare_profile_new(), .tick_cycles = tick_cycles};
    if (!log->memory || !tare_log_prepare_tflm())
        return false;
    char line[2 * LONGEST_LINE + 1];
    for (const char *at = text; at < text + size && log->rows <= TARE_LOG_ROWS;) {
        at = take_line(log, at, text + size, line);
        if (*line && !tare_log_read_tare(log, line))
            tare_log_read_tflm(log, line);
    }
    tare_log_end_tare(log);
    tare_log_end_tflm(log);
    return !log->memory->incomplete;
}

/* A run may come after any amount of other output, so a long input gets the benefit of the doubt.
 */
static int recognizes(const struct tare_input *input)
{
    enum { NEARLY_A_FULL_HEAD = 1000000 };
    if (input->head_size > NEARLY_A_FULL_HEAD)
        return true;
    struct tare_log log;
    bool scanned = scan(&log, input->head, input->head_size, 0);
    tare_profile_free(log.memory);
    return scanned ? log.first_run || log.newer || log.damage_count : -ENOMEM;
}

static const char *damaged_lines(struct tare_profile *profile, const struct tare_log *log)
{
    bool one = log->damage_count == 1 && log->damage[0].first == log->damage[0].last;
    const char *text = one ? "line" : "lines";
    for (int64_t i = 0; i < log->damage_count && i < TARE_LOG_PLACES; i++) {
        struct tare_log_place place = log->damage[i];
        text = tare_profile_printf(profile, "%s%s %" PRId64, text, i ? "," : "", place.first);
        if (place.last > place.first)
            text = tare_profile_printf(profile, "%s-%" PRId64, text, place.last);
    }
    if (log->damage_count > TARE_LOG_PLACES)
        text = tare_profile_printf(profile, "%s and %" PRId64 " more places", text,
                                   log->damage_count - TARE_LOG_PLACES);
    return text;
}

static int convert(const struct tare_log *log, const struct tare_input *input,
                   struct tare_profile *profile)
{
    if (log->rows > TARE_LOG_ROWS)
        return tare_fail(EFBIG, "%s:%" PRId64 ": more than %d rows of counts; split the log",
                         input->name, log->line, TARE_LOG_ROWS);
    if (log->newer)
        return tare_fail(EINVAL, "%s: its @tare%" PRId64 " lines need a newer tare", input->name,
                         log->newer);
    int result = tare_log_to_profile(log, profile);
    if (result < 0)
        return tare_fail(-result, "%s: %s", input->name, tare_last_error());
    if (!profile->first_root && log->damage_count)
        return tare_fail(EINVAL, "%s: no count is whole: the log is damaged or cut short at %s",
                         input->name, damaged_lines(profile, log));
    if (!profile->first_root)
        return tare_fail(EINVAL, "%s: not a format that tare reads, nor a log with counts in it",
                         input->name);
    if (log->damage_count)
        tare_finding_add(profile, TARE_FINDING_DAMAGED_LOG, NULL,
                         "%s is damaged or cut short at %s.", input->name,
                         damaged_lines(profile, log));
    return 0;
}

static int read_log(struct tare_input *input, struct tare_profile *profile)
{
    struct tare_log log;
    bool scanned = scan(&log, input->text, input->size, input->options->tick_cycles);
    int result = scanned ? convert(&log, input, profile) : -ENOMEM;
    tare_profile_free(log.memory);
    return result;
}

const struct tare_importer tare_import_firmware = {.recognizes = recognizes, .read = read_log};
