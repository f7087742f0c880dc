#pragma once

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Moves a new descriptor off 0, 1 and 2, where a program that closed its standard streams would
 * read or write it, or expects its own next file. -1, with errno, passes through. */
static inline int tare_off_standard_streams(int fd)
{
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(fd);
    if (moved < 0)
        errno = EMFILE;
    return moved;
}
