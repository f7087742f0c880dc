#include "launch/control.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Gives -1 for anything but digits that fit an int. */
static int64_t take_number(const char **text)
{
    char *end;
    long long number = strtoll(*text, &end, 10);
    bool valid = **text >= '0' && **text <= '9' && number <= INT32_MAX;
    *text = end;
    return valid ? number : -1;
}

static bool take_ranges(struct tare_control *control, const char *at)
{
    for (int64_t last = -1; control->switch_count < TARE_MOST_SWITCHES; at++) {
        int64_t ms = take_number(&at);
        if (ms <= last)
            return false;
        control->switches[control->switch_count++] = (last = ms) * 1000000;
        if (!*at)
            return control->switch_count == 1 || control->switch_count % 2 == 0;
        if (*at != (control->switch_count % 2 ? '-' : ','))
            return false;
    }
    return false;
}

int tare_control_delay(struct tare_control *control, const char *text)
{
    control->switch_count = 0;
    if (strcmp(text, "-1") != 0 && !take_ranges(control, text))
        return tare_fail(EINVAL,
                         "-D takes milliseconds, -1, or up to %d ascending ranges such as "
                         "10-20,30-40, not '%s'",
                         TARE_MOST_SWITCHES / 2, text);
    control->delay_ns = control->switch_count == 1 ? control->switches[0] : 0;
    control->starts_off = control->switch_count != 1 || control->delay_ns > 0;
    control->given = control->starts_off || control->fd >= 0;
    return 0;
}

static int open_fifo(int *fd, const char *path)
{
    struct stat file;
    if (stat(path, &file) == 0 && !S_ISFIFO(file.st_mode))
        return tare_fail(EINVAL, "--control: %s is not a FIFO; make one with mkfifo", path);
    /* For writing too, so that it neither waits for the other side nor ends when that leaves. */
    *fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    return *fd < 0 ? tare_fail(errno, "--control: cannot open %s: %m", path) : 0;
}

static int take_descriptor(int *fd, const char *text, int wrong_mode)
{
    const char *end = text;
    *fd = (int)take_number(&end);
    int flags = *end ? -1 : fcntl(*fd, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == wrong_mode)
        return tare_fail(EBADF, "--control: '%s' is not a descriptor that is open for %s", text,
                         wrong_mode == O_WRONLY ? "reading" : "writing");
    return 0;
}

int tare_control_open(struct tare_control *control, const char *text)
{
    bool is_fifo = !strncmp(text, "fifo:", strlen("fifo:"));
    if (!is_fifo && strncmp(text, "fd:", strlen("fd:")) != 0)
        return tare_fail(EINVAL, "--control takes fd:CTL[,ACK] or fifo:CTL[,ACK], not '%s'", text);
    char *ack = strdup(strchr(text, ':') + 1), *requests = strsep(&ack, ",");
    if (!requests)
        return tare_no_memory();
    int error = is_fifo ? open_fifo(&control->fd, requests)
                        : take_descriptor(&control->fd, requests, O_WRONLY);
    if (!error && ack && *ack)
        error = is_fifo ? open_fifo(&control->ack_fd, ack)
                        : take_descriptor(&control->ack_fd, ack, O_RDONLY);
    free(requests);
    control->given = true;
    return error;
}

static enum tare_request end_line(struct tare_control *control)
{
    control->line[control->length] = '\0';
    control->length = 0;
    if (!strcmp(control->line, "enable"))
        return TARE_REQUEST_ENABLE;
    if (!strcmp(control->line, "disable"))
        return TARE_REQUEST_DISABLE;
    if (strcmp(control->line, "ping") != 0 && !control->ignored[0])
        memcpy(control->ignored, control->line, sizeof control->ignored);
    return TARE_REQUEST_OTHER;
}

enum tare_request tare_control_next(struct tare_control *control)
{
    struct pollfd input = {.fd = control->fd, .events = POLLIN};
    /* Bounded, so that endless input cannot keep tare from its command. */
    for (size_t i = 0; i < 2 * sizeof control->line && poll(&input, 1, 0) > 0; i++) {
        char byte = '\n';
        ssize_t size = read(control->fd, &byte, 1);
        if (size < 0 && errno == EAGAIN)
            break;
        if (size <= 0)
            input.fd = control->fd = -1;
        if (byte && byte != '\n' && byte != '\r' && control->length + 1 < sizeof control->line)
            control->line[control->length++] = byte;
        else if ((!byte || byte == '\n') && control->length)
            return end_line(control);
    }
    return TARE_REQUEST_NONE;
}

void tare_control_acknowledge(const struct tare_control *control)
{
    struct pollfd output = {.fd = control->ack_fd, .events = POLLOUT};
    if (poll(&output, 1, 0) <= 0)
        return;
    /* perf sends the NUL too, and its clients read five bytes. One that has left needs none. */
    sighandler_t before = signal(SIGPIPE, SIG_IGN);
    (void)!write(control->ack_fd, "ack\n", sizeof "ack\n");
    signal(SIGPIPE, before);
}
