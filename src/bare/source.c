/* Each source_*.c fills this in. */
#include "source.h"

struct tare_counter_info tare_counter_info[TARE_BARE_COUNTERS];
