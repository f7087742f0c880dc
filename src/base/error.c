#include "base/error.h"

#include "base/pages.h"

#include <locale.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_BYTES = 400 };

/* Messages are in pages of their own: dlopen() has little static TLS to give out, and a first probe
 * may fail to open an event inside the program's malloc. */
static pthread_key_t key;
static bool has_key, unloading;
static bool starved; /* some thread has failed, and had no memory for its message */
static char last_message[MESSAGE_BYTES]; /* for destructors that run after ours */

static void make_key(void)
{
    has_key = pthread_key_create(&key, tare_pages_free) == 0;
}

static char *own_message(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    if (__atomic_load_n(&unloading, __ATOMIC_ACQUIRE))
        return last_message;
    return has_key ? pthread_getspecific(key) : NULL;
}

/* Setting one of a process's first 32 keys allocates nothing. */
__attribute__((constructor(101))) static void take_key_early(void)
{
    own_message();
}

__attribute__((destructor(101))) static void give_key_back(void)
{
    char *message = own_message();
    __atomic_store_n(&unloading, true, __ATOMIC_RELEASE);
    if (has_key)
        pthread_key_delete(key);
    tare_pages_free(message);
}

void tare_set_error(const char *format, ...)
{
    int error = errno;
    char text[MESSAGE_BYTES];
    /* In another locale, %m would load translations. glibc's C locale takes no memory. */
    locale_t previous = uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
    va_list arguments;
    va_start(arguments, format);
    errno = error;
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    uselocale(previous);

    char *message = own_message();
    if (!message && has_key && (message = tare_pages_take(sizeof text)) &&
        pthread_setspecific(key, message)) {
        tare_pages_free(message);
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
