/* machine_counts user|kernel|cpu: exits 0 if the kernel allows that, and 1 if not. */
#include "../machine.h"

#include <err.h>
#include <string.h>

int main(int argc, char **argv)
{
    static const char *const names[] = {
        [MACHINE_USER] = "user", [MACHINE_KERNEL] = "kernel", [MACHINE_CPU] = "cpu"};
    for (enum machine_scope scope = MACHINE_USER; scope <= MACHINE_CPU; scope++)
        if (argc == 2 && !strcmp(argv[1], names[scope]))
            return !machine_counts(scope);
    errx(2, "usage: machine_counts user|kernel|cpu");
}
