/* The grammar of event lists, and of CPU lists. */
#include "linux/events/event.h"
#include "linux/events/sysfs.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct tare_events events;
    struct tare_cpus cpus;
    /* A small table, so that the search for the nearest name does not take all the time. */
    setenv("LIBPFM_FORCE_PMU", "ix86arch", 0);
    char *text = strndup((const char *)data, size);
    if (!text)
        return 0;
    tare_cpus_parse(&cpus, text);
    events.count = 0;
    tare_events_parse(&events, text, (enum tare_privilege)(size % 3));
    for (int i = 0; i < events.count; i++)
        if (!events.items[i].name[0] || !events.items[i].canonical[0])
            abort();
    free(text);
    return 0;
}
