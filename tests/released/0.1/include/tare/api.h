/* What every hosted tare header shares. Include tare.h or another header in tare/, not this one. */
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
