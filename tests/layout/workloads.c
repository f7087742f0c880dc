/* Small RV32 programs for the core model, each function in a section of its own. WORKLOAD is the
 * one that main() runs: its functions take turns, run in phases, or do some of each. */
#include <stdint.h>

#define FUNCTION __attribute__((noipa, used)) static
enum { SAMPLES = 512, STAGES = 4, SIDE = 10, CHANNELS = 8 };

static int32_t signal[SAMPLES], state[STAGES][2], taps[16], gain = 300, level;
static int8_t image[SIDE][SIDE][CHANNELS], weights[CHANNELS][3][3][CHANNELS];
static volatile int32_t faults;

FUNCTION void fill(int32_t *values, int count)
{
    static uint32_t seed = 1;
    for (int i = 0; i < count; i++) {
        seed = seed * 1664525 + 1013904223;
        values[i] = (int32_t)seed >> 22;
    }
}

FUNCTION int32_t biquads(int32_t sample)
{
#pragma GCC unroll 4
    for (int i = 0; i < STAGES; i++) {
        int32_t next = sample - ((taps[i] * state[i][0] + taps[i + 4] * state[i][1]) >> 11);
        sample = (next * taps[i + 8] + state[i][0] * taps[i + 12]) >> 10;
        state[i][1] = state[i][0];
        state[i][0] = next;
    }
    return sample;
}

FUNCTION int32_t follow_level(int32_t sample)
{
    int32_t size = sample < 0 ? -sample : sample;
    level += size > level ? (size - level) >> 2 : (size - level) >> 6;
    gain += level > 200 ? -(gain >> 5) : (512 - gain) >> 7;
    return (sample * gain) >> 8;
}

FUNCTION int32_t requantize(int32_t sum, int32_t multiplier, int shift)
{
    int64_t product = (int64_t)sum * multiplier;
    int32_t high = (int32_t)((product + (product < 0 ? 1 - (1 << 30) : 1 << 30)) / (1LL << 31));
    int32_t mask = (1 << shift) - 1;
    int32_t value = (high >> shift) + ((high & mask) > (mask >> 1) + (high < 0));
    return value < -128 ? -128 : value > 127 ? 127 : value;
}

FUNCTION uint32_t checksum(uint32_t sum, int32_t value)
{
    sum ^= (uint8_t)value;
#pragma GCC unroll 8
    for (int bit = 0; bit < 8; bit++)
        sum = sum >> 1 ^ (0xedb88320 & -(sum & 1));
    return sum;
}

/* Called from hot loops, on a path that they never take. */
FUNCTION void recover(void)
{
#pragma GCC unroll 16
    for (int i = 0; i < 16; i++)
        faults += taps[i] = faults;
}

FUNCTION void smooth(void)
{
    for (int i = 0; i + 16 <= SAMPLES; i++) {
        int32_t sum = 0;
#pragma GCC unroll 16
        for (int j = 0; j < 16; j++)
            sum += signal[i + j] * taps[j];
        signal[i] = sum >> 12;
    }
}

FUNCTION void butterflies(void)
{
    for (int half = 1; half < SAMPLES; half *= 2)
        for (int start = 0; start < SAMPLES; start += 2 * half)
            for (int i = start; i < start + half; i++) {
                int32_t other = signal[i + half];
                signal[i + half] = (signal[i] - other) >> 1;
                signal[i] = (signal[i] + other) >> 1;
            }
}

FUNCTION void sort(void)
{
    for (int i = 1; i < SAMPLES / 4; i++) {
        int32_t value = signal[i], place = i;
        for (; place > 0 && signal[place - 1] > value; place--)
            signal[place] = signal[place - 1];
        signal[place] = value;
    }
}

FUNCTION int32_t dot(const int8_t *left, const int8_t *right)
{
    int32_t sum = 0;
#pragma GCC unroll 8
    for (int i = 0; i < CHANNELS; i++)
        sum += (left[i] + 128) * right[i];
    return sum;
}

FUNCTION void convolve(void)
{
    for (int y = 0; y + 2 < SIDE; y++)
        for (int x = 0; x + 2 < SIDE; x++)
            for (int channel = 0; channel < CHANNELS; channel++) {
                int32_t sum = 0;
                for (int dy = 0; dy < 3; dy++)
                    for (int dx = 0; dx < 3; dx++)
                        sum += dot(image[y + dy][x + dx], weights[channel][dy][dx]);
                image[y][x][channel] = (int8_t)requantize(sum, gain << 20, 3);
            }
}

FUNCTION void stream(void)
{
    uint32_t sum = 0;
    for (int i = 0; i < SAMPLES; i++) {
        sum = checksum(sum, requantize(follow_level(biquads(signal[i])), 1 << 30, 1));
        if (faults)
            recover();
    }
    level = (int32_t)sum;
}

FUNCTION void phases(void)
{
    for (int frame = 0; frame < 3; frame++) {
        smooth();
        butterflies();
        sort();
    }
}

FUNCTION void network(void)
{
    static void (*volatile layers[])(void) = {convolve, smooth, convolve, butterflies};
    for (unsigned i = 0; i < sizeof layers / sizeof *layers; i++)
        layers[i]();
}

int main(void)
{
    fill(signal, SAMPLES);
    fill(taps, 16);
    WORKLOAD();
    *(volatile uint32_t *)0x100000 = 0x5555; /* power off */
    return 0;
}

__asm__(".section .text.start, \"ax\"\n"
        ".globl _start\n"
        "_start: li sp, 0x80800000\n"
        "        j main");
