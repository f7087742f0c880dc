#include "analysis/audit/audit.h"
#include "import/import.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

/* A changed line would fail its checksum and go no further, so half of all inputs get new ones. */
static void write_sealed(int file, const char *at, const char *end)
{
    for (const char *star; (star = memmem(at, end - at, " *", 2)) && end - star > 10;
         at = star + 11)
        dprintf(file, "%.*s *%08lx\n", (int)(star - at), at,
                crc32(0, (const Bytef *)at, (uInt)(star - at)));
    dprintf(file, "%.*s", (int)(end - at), at);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("log", 0);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", file);
    if (size & 1)
        write_sealed(file, (const char *)data, (const char *)data + size);
    else if (write(file, data, size) < 0)
        __builtin_trap();

    struct tare_profile *profile;
    struct tare_import_options options = {.tick_cycles = size & 2 ? 1 << 20 : 0};
    if (tare_import(path, &options, &profile) == 0) {
        tare_audit(profile);
        tare_profile_free(profile);
    }
    close(file);
    return 0;
}
