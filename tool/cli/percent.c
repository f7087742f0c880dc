#include "cli/percent.h"

#include "base/error.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

int tare_option_percent(const char *option, const char *text, double least, double *percent)
{
    char *end;
    *percent = strtod(text, &end);
    if (end == text || end[*end == '%'] || !isfinite(*percent) || *percent < least)
        return tare_fail(EINVAL, "%s takes a percentage of at least %g, such as 0.5%%, not '%s'",
                         option, least, text);
    return 0;
}
