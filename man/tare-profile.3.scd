tare-profile(3)

# NAME

tare-profile - fetch, save, load and look into profiles

# SYNOPSIS

```
#include <tare/profile.h>

int tare_profile_fetch(struct tare_profile **profile);
int tare_profile_reset(void);
int tare_profile_load(struct tare_profile **profile, const char *path);
void tare_profile_free(struct tare_profile *profile);
int tare_profile_save(const struct tare_profile *profile,
                      const char *path, const char *format);
int tare_profile_print(const struct tare_profile *profile,
                       FILE *stream, const char *format);
int tare_profile_value(const struct tare_profile *profile,
                       const char *scope, const char *counter,
                       const char *figure, double *value,
                       const char **status);
```

# DESCRIPTION

A profile never changes, so any number of threads may use it at once.

*tare_profile_fetch*()
	Gives this process's regions so far, with metrics and findings. Other threads
	may keep measuring.

*tare_profile_reset*()
	Forgets the calls that this process has completed so far. Other threads may
	keep measuring.

*tare_profile_load*()
	Reads a profile that tare wrote as JSON.

*tare_profile_free*()
	Frees a profile. Accepts NULL.

*tare_profile_save*()
	Replaces the file at _path_, whole or not at all. _format_ is "text",
	"markdown", "csv", "json", "html" or "perfetto", or NULL to go by the extension.

*tare_profile_print*()
	Writes to _stream_ and flushes it. A NULL _format_ is text. A closed pipe is
	an error and raises no signal.

*tare_profile_value*()
	Looks up one number, named as in the JSON. _scope_ is a name, or the end of a
	path of names with / between them; a path from an outermost region wins over
	a deeper match. _counter_ is the key of a counter or metric. _figure_ is
	"total", "self", "raw", "overhead", "mean", "stddev", "min", "median", "p99",
	"max", "low", "high" or "coverage", or a metric's "value". A NULL _counter_
	with "count" gives the calls or runs. Unless _status_ is NULL, it is set to
	"measured", "estimated", "apportioned" or "unavailable".

# RETURN VALUE

0, or a negative errno. *tare_last_error*() gives the cause in words.

*tare_profile_value*() gives *-ENOENT* if there is no such scope or counter,
*-ENOTUNIQ* if several scopes match, and *-ENODATA* if that number was not
counted. _value_ is then NaN.

# EXAMPLE

```
struct tare_profile *profile;
double p99;
if (tare_profile_fetch(&profile) == 0) {
    if (!tare_profile_value(profile, "parse", "wall-time", "p99", &p99, NULL))
        printf("parse p99: %.0f ns\\n", p99);
    tare_profile_free(profile);
}
```

# SEE ALSO

*tare-regions*(3), *tare-report*(1), and profile.md in the manual.
