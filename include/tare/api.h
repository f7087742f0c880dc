/* What every hosted tare header shares. Include tare.h or another header in tare/, not this one.
 *
 * A NULL argument gives -EINVAL, unless the call says what NULL means.
 *
 * A struct that starts with `size` may be older or newer than the library's. Options that it lacks
 * take their defaults, and one that the library lacks must be zero, or the call gives -E2BIG. A
 * result is filled as far as `size`, with zeros in fields that the library lacks. */
#ifndef TARE_API_H
#define TARE_API_H

#ifdef __cplusplus
#define TARE_API extern "C" __attribute__((visibility("default")))
#else
#define TARE_API extern __attribute__((visibility("default")))
#endif

/* Calls that can fail return 0 or -errno. This gives the cause in words, until the calling thread's
 * next failure. */
TARE_API const char *tare_last_error(void);

#endif
