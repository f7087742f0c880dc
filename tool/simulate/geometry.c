#include "simulate/geometry.h"

#include "base/error.h"
#include "base/size.h"

#include <math.h>
#include <stdbool.h>

enum { LARGEST = 1 << 30, SHORTEST_LINE = 4 };

/* Reads a whole number and the `end` after it. Gives 0 if they are not there. */
static uint64_t read_field(const char **cursor, char end)
{
    double value = tare_size_parse(*cursor, cursor);
    if (*(*cursor)++ != end || value < 1 || value != floor(value))
        return 0;
    return (uint64_t)fmin(value, 0x1p62);
}

static bool is_power_of_two(uint64_t value)
{
    return value && (value & (value - 1)) == 0;
}

int tare_geometry_parse(struct tare_geometry *geometry, const char *option, const char *text)
{
    const char *cursor = text;
    uint64_t size = read_field(&cursor, ',');
    uint64_t ways = size ? read_field(&cursor, ',') : 0;
    uint64_t line = ways ? read_field(&cursor, '\0') : 0;
    if (!line)
        return tare_fail(EINVAL,
                         "%s %s: expected SIZE,WAYS,LINE, three numbers above 0 such as 4096,1,32",
                         option, text);
    if (size > LARGEST)
        return tare_fail(EINVAL, "%s %s: the size may be at most 1024M", option, text);
    if (!is_power_of_two(line) || line < SHORTEST_LINE)
        return tare_fail(EINVAL, "%s %s: the line size must be a power of two, %d or more", option,
                         text, SHORTEST_LINE);
    if (ways > size / line)
        return tare_fail(EINVAL, "%s %s: the size is less than one set (WAYS x LINE)", option,
                         text);
    if (size % (ways * line) != 0 || !is_power_of_two(size / (ways * line)))
        return tare_fail(EINVAL,
                         "%s %s: the number of sets, SIZE / (WAYS x LINE), must be a power of two",
                         option, text);
    *geometry = (struct tare_geometry){(uint32_t)size, (uint32_t)ways, (uint32_t)line};
    return 0;
}

struct tare_number tare_geometry_text(struct tare_geometry geometry)
{
    return tare_number_printf("%u,%u,%u", geometry.size, geometry.ways, geometry.line);
}
