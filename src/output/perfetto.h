/* The two keys by which a trace that tare wrote can be read back exactly. */
#pragma once

/* In "otherData", before the events: the profile without its calls, as a string of JSON. */
#define TARE_PERFETTO_PROFILE "tare_profile"

/* In an event's "args": "SCOPE START END VALUE...", with - for an absent value. */
#define TARE_PERFETTO_CALL "tare_call"
