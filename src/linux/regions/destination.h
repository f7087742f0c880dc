/* Where a process's profile goes at exit. */
#pragma once

#include "model/model.h"

/* At load: takes note of TARE_OUTPUT, the standard streams and the time. */
void tare_destination_claim(void);

/* To be freed; NULL if TARE_OUTPUT is not set. `user` is the process that first used a region. */
char *tare_destination_path(int64_t user);

/* False once the program has closed stdout or stderr, or put a file of its own there. */
bool tare_destination_is_inherited(int stream);

/* Has `write` make the file, after moving aside one that another process of this run made. */
int tare_destination_write(struct tare_profile *profile, const char *path,
                           int (*write)(const struct tare_profile *profile, const char *path));
