/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "environment.h"

#include "core.h"

/* Its length places the program's stack, so it is the same wherever tare is installed. */
#define NO_FOLDER "/nonexistent/tare"

REPLACE(HChar *, vgPlain_getenv, const HChar *name)
{
    static HChar self[VKI_PATH_MAX], folder[] = NO_FOLDER;
    if (VG_(strcmp)(name, "VALGRIND_LIB") == 0)
        return folder;
    if (VG_(strcmp)(name, "VALGRIND_LAUNCHER") == 0)
        return VG_(readlink)("/proc/self/exe", self, sizeof self - 1) > 0 ? self : NULL;
    return __real_vgPlain_getenv(name);
}

/* The auxiliary vector follows the environment, and moves down with it. */
static void remove_variable(HChar **variable)
{
    UWord *end = VG_(client_auxv);
    while (end[0])
        end += 2;
    VG_(memmove)(variable, variable + 1, (Addr)(end + 2) - (Addr)(variable + 1));
    VG_(client_auxv)--;
}

void environment_clean(void)
{
    static const HChar preload[] = "LD_PRELOAD=" NO_FOLDER;
    for (HChar **variable = VG_(client_envp); *variable;) {
        bool preloads = VG_(strncmp)(*variable, preload, sizeof preload - 1) == 0;
        HChar *others = preloads ? VG_(strchr)(*variable, ':') : NULL;
        if (others)
            VG_(memmove)(VG_(strchr)(*variable, '=') + 1, others + 1, VG_(strlen)(others));
        if ((preloads && !others) || VG_(strcmp)(*variable, "VALGRIND_LIB=" NO_FOLDER) == 0)
            remove_variable(variable);
        else
            variable++;
    }
}
