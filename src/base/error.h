/* A failure is -errno, with its cause in words kept for tare_last_error(). */
#pragma once

#include <errno.h>
#include <tare/api.h>

/* The arguments may include tare_last_error() itself, to put a place before a cause. */
__attribute__((cold, format(printf, 1, 2))) void tare_set_error(const char *format, ...);

/* Records the message and gives -code: return tare_fail(EINVAL, "%s:%d: no header", path, line); */
#define tare_fail(code, ...)          \
    __extension__({                   \
        int tare_fail_code_ = (code); \
        tare_set_error(__VA_ARGS__);  \
        -tare_fail_code_;             \
    })

#define tare_no_memory() tare_fail(ENOMEM, "out of memory")
