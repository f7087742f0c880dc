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
int tare_profile_json(const struct tare_profile *profile, char **json);

int tare_profile_scope(const struct tare_profile *profile, int scope,
                       struct tare_scope_info *info);
int tare_profile_counter(const struct tare_profile *profile, int scope,
                         int counter, struct tare_counter_info *info);
int tare_profile_metric(const struct tare_profile *profile, int scope,
                        int metric, struct tare_metric_info *info);
int tare_profile_finding(const struct tare_profile *profile, int finding,
                         struct tare_finding_info *info);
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

*tare_profile_json*()
	Gives the whole profile as NUL-terminated JSON. Release it with *free*(3).

*tare_profile_value*()
	Looks up one number, named as in the JSON. _scope_ is a name, or the end of a
	path of names with / between them; a path from an outermost region wins over
	a deeper match. _counter_ is the key of a counter or metric. _figure_ is
	"total", "self", "raw", "overhead", "mean", "stddev", "min", "median", "p99", "p999",
	"max", "low", "high" or "coverage", or a metric's "value". A NULL _counter_
	with "count" gives the calls or runs. Unless _status_ is NULL, it is set to
	"measured", "estimated", "apportioned" or "unavailable".

# LISTING

Scopes, findings and each scope's counters and metrics are numbered from 0, in
the JSON's order. Each call below fills _info_, whose _size_ the caller sets.
Past the last item it gives *-ENOENT* and leaves _info_ alone.

Fields are named as in the JSON. Text lives as long as the profile. A number
that was not counted is NaN, and a _reason_ or _advice_ may be NULL. A later
release may add words for a kind, source, unit or status.

*tare_profile_scope*()
	_name_, _kind_, _count_ of calls or runs, and _parent_: an earlier scope's
	number, or -1.

*tare_profile_counter*()
	The text _key_, _event_, _privilege_, _covers_, _source_, _unit_, _status_ and
	_reason_; _total_ and _self_; an estimate's _low_ and _high_; and _mean_,
	_stddev_, _min_, _median_, _p99_ and _max_ over calls or runs.

*tare_profile_metric*()
	_key_, _unit_, _status_, _reason_ and _value_.

*tare_profile_finding*()
	_id_, _severity_, _message_, _advice_, and _scope_: its number, or -1 for the
	whole profile.

# STRUCT SIZES

A struct that starts with _size_ may come from an older or newer header than the
library's. Options that it lacks take their defaults. One that the library lacks
must be zero, or the call gives *-E2BIG*. A result is filled as far as _size_,
with zeros in fields that the library lacks.

# RETURN VALUE

0, or a negative errno. *tare_last_error*() gives the cause in words. A needed
argument that is NULL, or a _size_ that is not set, gives *-EINVAL*. When memory
runs out in a call, the result is *-ENOMEM*.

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
