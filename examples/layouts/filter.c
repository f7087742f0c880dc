/* Four hot stages among cold code. Together they fit a 4 KiB instruction cache, unless the linker
 * puts two of them on the same sets. With -DTWEAK the first stage does a little less work. */
#include <stdint.h>
#include <stdio.h>

#define STEP(k) value = (value ^ value >> 7) * ((k) | 1);
#define STEPS_8(k) \
    STEP(k) STEP(k + 2) STEP(k + 4) STEP(k + 6) STEP(k + 8) STEP(k + 10) STEP(k + 12) STEP(k + 14)
#define STEPS_32(k) STEPS_8(k) STEPS_8(k + 16) STEPS_8(k + 32) STEPS_8(k + 48)
#define FUNCTION(name, steps)                                            \
    __attribute__((noinline, used)) static uint32_t name(uint32_t value) \
    {                                                                    \
        steps return value;                                              \
    }

#ifdef TWEAK
FUNCTION(decode, STEPS_32(1000))
#else
FUNCTION(decode, STEPS_32(1000) STEP(1100))
#endif
FUNCTION(scale, STEPS_32(2000) STEPS_8(2100))
FUNCTION(mix, STEPS_32(3000) STEPS_8(3100))
FUNCTION(encode, STEPS_32(4000) STEPS_8(4100))

FUNCTION(parse_options, STEPS_32(5000) STEPS_32(5100) STEPS_32(5200))
FUNCTION(open_device, STEPS_32(6000) STEPS_32(6100))
FUNCTION(report_error, STEPS_32(7000) STEPS_32(7100) STEPS_32(7200) STEPS_32(7300))
FUNCTION(load_tables, STEPS_32(8000) STEPS_32(8100) STEPS_8(8200))
FUNCTION(self_test, STEPS_32(9000) STEPS_32(9100) STEPS_32(9200) STEPS_8(9300))
FUNCTION(shut_down, STEPS_32(10000) STEPS_8(10100))

int main(void)
{
    uint32_t value = 1;
    for (int i = 0; i < 10000; i++)
        value = encode(mix(scale(decode(value))));
    printf("%u\n", value);
    return 0;
}
