#include "bench/stamp.h"

#include "bench/capture.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

void tare_profile_stamp(struct tare_profile *profile)
{
    char date[32];
    struct tm now;
    if (gmtime_r(&(time_t){time(NULL)}, &now) && strftime(date, sizeof date, "%FT%T+00:00", &now))
        profile->details.date = tare_profile_text(profile, date);
    char *commit = tare_capture((struct tare_capture){
        .argv = (char *[]){"git", "rev-parse", "--verify", "HEAD", NULL}, .fd = STDOUT_FILENO});
    if (commit)
        profile->details.commit =
            tare_profile_printf(profile, "%.*s", (int)strcspn(commit, "\n"), commit);
    free(commit);
}
