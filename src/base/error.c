#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Small, because a library loaded by dlopen shares little thread-local space with others. */
static __thread char last_error[400];

void tare_set_error(const char *format, ...)
{
    char message[sizeof last_error];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last_error, message, strlen(message) + 1);
}

const char *tare_last_error(void)
{
    return last_error;
}
