#include "output/write.h"

#include "base/descriptor.h"
#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The first extension that fits a path is taken. */
static const struct {
    const char *name, *extension;
    enum tare_format format;
} formats[] = {
    {"perfetto", ".trace.json", TARE_FORMAT_PERFETTO},
    {"gbench", ".gbench.json", TARE_FORMAT_GBENCH},
    {"json", ".json", TARE_FORMAT_JSON},
    {"csv", ".csv", TARE_FORMAT_CSV},
    {"md", ".md", TARE_FORMAT_MARKDOWN},
    {"markdown", ".markdown", TARE_FORMAT_MARKDOWN},
    {"html", ".html", TARE_FORMAT_HTML},
    {"html", ".htm", TARE_FORMAT_HTML},
    {"callgrind", ".callgrind", TARE_FORMAT_CALLGRIND},
    {"folded", ".folded", TARE_FORMAT_FOLDED},
    {"text", ".txt", TARE_FORMAT_TEXT},
};

int tare_format_named(const char *name, enum tare_format *format)
{
    for (size_t i = 0; i < TARE_COUNT_OF(formats); i++) {
        if (strcasecmp(name, formats[i].name) == 0) {
            *format = formats[i].format;
            return 0;
        }
    }
    return tare_fail(EINVAL,
                     "unknown format '%s': choose text, markdown, csv, json, html, perfetto, "
                     "gbench, callgrind or folded",
                     name);
}

enum tare_format tare_format_of_path(const char *path)
{
    size_t length = strlen(path);
    for (size_t i = 0; i < TARE_COUNT_OF(formats); i++) {
        size_t size = strlen(formats[i].extension);
        if (length >= size && strcasecmp(path + length - size, formats[i].extension) == 0)
            return formats[i].format;
    }
    return TARE_FORMAT_TEXT;
}

static int run_writer(const struct tare_profile *profile, FILE *stream,
                      const struct tare_write_options *options)
{
    if (options->writer)
        return options->writer(options->context, stream, options);
    switch (options->format) {
    case TARE_FORMAT_JSON:
        return tare_write_json(profile, stream);
    case TARE_FORMAT_CSV:
        return tare_write_csv(profile, stream);
    case TARE_FORMAT_HTML:
        return tare_write_html(profile, stream);
    case TARE_FORMAT_GBENCH:
        return tare_write_gbench(profile, stream);
    case TARE_FORMAT_PERFETTO:
        return tare_write_perfetto(profile, stream);
    case TARE_FORMAT_CALLGRIND:
        return tare_write_callgrind(profile, stream);
    case TARE_FORMAT_FOLDED:
        return tare_write_folded(profile, stream);
    default:
        return tare_write_report(profile, stream, options);
    }
}

/* Kept for good: glibc leaks, and may give up on the locale, if memory runs out while it loads. */
static locale_t utf8_locale(void)
{
    static _Atomic(locale_t) kept;
    locale_t none = (locale_t)0, made = kept ? none : newlocale(LC_CTYPE_MASK, "C.UTF-8", none);
    if (made && !atomic_compare_exchange_strong(&kept, &none, made))
        freelocale(made);
    return kept;
}

static int run_writer_in_c_locale(const struct tare_profile *profile, FILE *stream,
                                  const struct tare_write_options *options)
{
    /* Only a terminal table needs the widths of characters, and does without if it must. */
    locale_t locale = options->format == TARE_FORMAT_TEXT ? utf8_locale() : (locale_t)0;
    locale_t plain = locale ? (locale_t)0 : newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!locale && !plain)
        return tare_no_memory();
    locale_t previous = uselocale(locale ?: plain);
    int result = run_writer(profile, stream, options);
    uselocale(previous);
    if (plain)
        freelocale(plain);
    return result;
}

/* Writers go through a buffer of ours, since stderr has none, and need not check each write. */
struct sink {
    FILE *stream;
    int error;
};

static ssize_t forward(void *cookie, const char *bytes, size_t size)
{
    struct sink *sink = cookie;
    errno = 0;
    if (!sink->error && (fwrite(bytes, 1, size, sink->stream) < size || fflush(sink->stream)))
        sink->error = errno ? errno : EIO;
    return (ssize_t)size;
}

struct held_signals {
    sigset_t mask, pending;
};

static struct held_signals hold_signals(void)
{
    struct held_signals before;
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGPIPE);
    sigaddset(&held, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &held, &before.mask);
    sigpending(&before.pending);
    return before;
}

/* Drops the signal that a failed write raised, and no other. */
static void release_signals(const struct held_signals *before, int error)
{
    int raised = error == EPIPE ? SIGPIPE : error == EFBIG ? SIGXFSZ : 0;
    if (raised && !sigismember(&before->pending, raised)) {
        sigset_t ours;
        sigemptyset(&ours);
        sigaddset(&ours, raised);
        sigtimedwait(&ours, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &before->mask, NULL);
}

void tare_write_warning(const char *message)
{
    struct held_signals before = hold_signals();
    release_signals(&before, dprintf(STDERR_FILENO, "tare: %s\n", message) < 0 ? errno : 0);
}

static int cannot_write(const char *name, int error)
{
    return tare_fail(error, "cannot write %s: %s", name, strerror(error));
}

static int write_named(const struct tare_profile *profile, FILE *stream, const char *name,
                       const struct tare_write_options *options)
{
    if (profile && profile->incomplete)
        return tare_fail(ENOMEM, "memory ran out while the profile was being made");
    struct sink sink = {stream, 0};
    FILE *buffered = fopencookie(&sink, "w", (cookie_io_functions_t){.write = forward});
    if (!buffered)
        return cannot_write(name, ENOMEM);
    struct held_signals before = hold_signals();
    int result = run_writer_in_c_locale(profile, buffered, options);
    fclose(buffered);
    release_signals(&before, sink.error);
    return sink.error ? cannot_write(name, sink.error) : result;
}

int tare_write_stream(const struct tare_profile *profile, FILE *stream,
                      const struct tare_write_options *options)
{
    return write_named(profile, stream, "the output", options);
}

/* Takes the descriptor, which is -1 if opening it failed. */
static int write_descriptor(const struct tare_profile *profile, int descriptor, const char *name,
                            const struct tare_write_options *options)
{
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!stream) {
        int error = errno;
        if (descriptor >= 0)
            close(descriptor);
        return cannot_write(name, error);
    }
    setvbuf(stream, NULL, _IONBF, 0);
    int result = write_named(profile, stream, name, options);
    return fclose(stream) && result == 0 ? cannot_write(name, errno) : result;
}

int tare_path_descriptor(const char *path)
{
    if (!strcmp(path, "-") || !strcmp(path, "/dev/stdout"))
        return STDOUT_FILENO;
    if (!strcmp(path, "/dev/stderr"))
        return STDERR_FILENO;
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < TARE_COUNT_OF(folders); i++) {
        if (strncmp(path, folders[i], strlen(folders[i])) != 0)
            continue;
        char *end;
        long number = strtol(path + strlen(folders[i]), &end, 10);
        if (!*end && end[-1] != '/' && number >= 0 && number <= INT_MAX)
            return (int)number;
    }
    return -1;
}

/* A new file beside the one that it will replace. */
struct replacement {
    char target[PATH_MAX], temporary[PATH_MAX];
};

static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

/* Unlike realpath(), this follows a link to a file that does not exist yet. Gives an errno. */
static int follow_links(const char *path, char target[PATH_MAX])
{
    if (snprintf(target, PATH_MAX, "%s", path) >= PATH_MAX)
        return ENAMETOOLONG;
    for (int links = 0; links < 40; links++) {
        char next[PATH_MAX];
        ssize_t size = readlink(target, next, sizeof next);
        if (size <= 0)
            return 0;
        size_t kept = next[0] == '/' ? 0 : folder_length(target);
        if (kept + (size_t)size >= PATH_MAX)
            return ENAMETOOLONG;
        *(char *)mempcpy(target + kept, next, (size_t)size) = '\0';
    }
    return ELOOP;
}

/* Gives the new file's descriptor, or -errno. */
static int open_replacement(const char *path, struct replacement *file)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists ? faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) < 0 : errno != ENOENT || !*path)
        return cannot_write(path, errno);
    int error = follow_links(path, file->target);
    /* mkstemp() would ignore the umask, which a library cannot read safely. */
    for (int attempt = 0; !error || (error == EEXIST && attempt < 100); attempt++) {
        if (snprintf(file->temporary, PATH_MAX, "%.*s.tare-%d-%d.tmp",
                     (int)folder_length(file->target), file->target, gettid(), attempt) >= PATH_MAX)
            return cannot_write(path, ENAMETOOLONG);
        int descriptor =
            tare_off_standard_streams(open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                           exists ? old.st_mode & 0777 : 0666));
        if (descriptor >= 0 && exists)
            fchmod(descriptor, old.st_mode & 0777);
        if (descriptor >= 0)
            return descriptor;
        error = errno;
    }
    return cannot_write(path, error);
}

int tare_write_file(const struct tare_profile *profile, const char *path,
                    const struct tare_write_options *options)
{
    int descriptor = tare_path_descriptor(path);
    if (descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO)
        return tare_write_stream(profile, descriptor == STDOUT_FILENO ? stdout : stderr, options);
    if (descriptor >= 0)
        return write_descriptor(profile, fcntl(descriptor, F_DUPFD_CLOEXEC, 3), path, options);
    struct stat old;
    if (stat(path, &old) == 0 && !S_ISREG(old.st_mode))
        return write_descriptor(
            profile, tare_off_standard_streams(open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY)), path,
            options);

    struct replacement file;
    descriptor = open_replacement(path, &file);
    if (descriptor < 0)
        return descriptor;
    int result = write_descriptor(profile, descriptor, path, options);
    if (result == 0 && rename(file.temporary, file.target) < 0)
        result = cannot_write(path, errno);
    if (result < 0)
        unlink(file.temporary);
    return result;
}

int tare_write_check(const char *path)
{
    int descriptor = tare_path_descriptor(path);
    if (descriptor >= 0)
        return fcntl(descriptor, F_GETFL) < 0 ? cannot_write(path, errno) : 0;
    struct stat old;
    if (stat(path, &old) == 0 && !S_ISREG(old.st_mode)) {
        if (S_ISDIR(old.st_mode))
            return cannot_write(path, EISDIR);
        return faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) < 0 ? cannot_write(path, errno) : 0;
    }
    struct replacement file;
    descriptor = open_replacement(path, &file);
    if (descriptor < 0)
        return descriptor;
    close(descriptor);
    unlink(file.temporary);
    return 0;
}
