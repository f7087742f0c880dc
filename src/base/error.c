#include "base/error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_BYTES = 400 };

/* Messages are on the heap, because dlopen() has little static TLS to give out. */
static pthread_key_t key;
static bool has_key;
static bool starved; /* some thread has failed, and had no memory for its message */

static void make_key(void)
{
    has_key = pthread_key_create(&key, free) == 0;
}

static char *own_message(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    return has_key ? pthread_getspecific(key) : NULL;
}

void tare_set_error(const char *format, ...)
{
    int error = errno;
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    char *message = own_message();
    if (!message && has_key && (message = malloc(sizeof text)) &&
        pthread_setspecific(key, message)) {
        free(message);
        message = NULL;
    }
    if (message)
        memcpy(message, text, strlen(text) + 1);
    else
        __atomic_store_n(&starved, true, __ATOMIC_RELAXED);
    errno = error;
}

const char *tare_last_error(void)
{
    const char *message = own_message();
    return message ? message : __atomic_load_n(&starved, __ATOMIC_RELAXED) ? "out of memory" : "";
}
