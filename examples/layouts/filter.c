/* Four hot stages among cold code. Together they fit a 4 KiB instruction cache, unless the linker
 * puts two of them on the same sets. With -DTWEAK the first stage does a little less work. */
#include <stdint.h>
#include <stdio.h>

/* Unrolled, so that more steps take more room. */
#define FUNCTION(name, key, steps)                                               \
    __attribute__((noinline, used)) static uint32_t name(uint32_t value)         \
    {                                                                            \
        _Pragma("GCC unroll 128") for (uint32_t i = 0; i < (steps); i++) value = \
            (value ^ value >> 7) * ((key) + 2 * i);                              \
        return value;                                                            \
    }

#ifdef TWEAK
FUNCTION(decode, 1001, 32)
#else
FUNCTION(decode, 1001, 40)
#endif
FUNCTION(scale, 2001, 40)
FUNCTION(mix, 3001, 40)
FUNCTION(encode, 4001, 40)

FUNCTION(parse_options, 5001, 96)
FUNCTION(open_device, 6001, 64)
FUNCTION(report_error, 7001, 128)
FUNCTION(load_tables, 8001, 72)
FUNCTION(self_test, 9001, 104)
FUNCTION(shut_down, 10001, 40)

int main(void)
{
    uint32_t value = 1;
    for (int i = 0; i < 10000; i++)
        value = encode(mix(scale(decode(value))));
    printf("%u\n", value);
    return 0;
}
