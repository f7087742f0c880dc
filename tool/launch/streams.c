#include "launch/streams.h"

#include "base/error.h"
#include "launch/interrupt.h"
#include "output/write.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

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
    int error = tare_thread_start(&streams->drainer, drain, streams);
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
    return streams->fds[1] < 0 ? tare_fail(errno, "--output %s: %s", where, strerror(errno)) : 0;
}

int tare_streams_open(struct tare_streams *streams, const char *input, const char *output)
{
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    *streams = (struct tare_streams){.fds = {null, null, null}, .null = null};
    if (null < 0)
        return tare_fail(errno, "/dev/null: %s", strerror(errno));
    int result = open_input(streams, input);
    if (result == 0)
        result = open_output(streams, output);
    if (result < 0 || streams->fds[2] < 0)
        return result;
    streams->fds[2] = memfd_create("stderr", MFD_CLOEXEC);
    if (streams->fds[2] < 0)
        return tare_fail(errno, "cannot keep the commands' stderr: %s", strerror(errno));
    return 0;
}

static void empty(int fd)
{
    if (lseek(fd, 0, SEEK_END) > 0 && ftruncate(fd, 0) == 0)
        lseek(fd, 0, SEEK_SET);
}

/* A stream that is not a file cannot seek, and stays as it is. */
void tare_streams_reset(const struct tare_streams *streams)
{
    lseek(streams->fds[0], 0, SEEK_SET);
    empty(streams->fds[1]);
    empty(streams->fds[2]);
}

struct tare_stderr_tail tare_streams_errors(const struct tare_streams *streams)
{
    struct tare_stderr_tail tail = {0};
    off_t room = sizeof tail.text - 1;
    off_t end = lseek(streams->fds[2], 0, SEEK_END);
    tail.cut = end > room;
    ssize_t size =
        end > 0 ? pread(streams->fds[2], tail.text, (size_t)room, tail.cut ? end - room : 0) : 0;
    tail.empty = size <= 0;
    for (ssize_t i = 0; i < size; i++)
        if (tail.text[i] == '\0' || tail.text[i] == '\t')
            tail.text[i] = ' ';
    if (!tail.empty && tail.text[size - 1] == '\n')
        tail.text[size - 1] = '\0';
    return tail;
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
