/* An allocator that fails on demand. It replaces libc's, so it reaches every library. */
#pragma once

#include <stdbool.h>

/* Fails the allocation that follows `spared` others, and if `lasting`, all after it. */
void fail_allocation(long spared, bool lasting);
/* Gives whether one failed. */
bool stop_failing(void);
/* Always 0 under AddressSanitizer, which looks for leaks itself. */
long live_allocations(void);
