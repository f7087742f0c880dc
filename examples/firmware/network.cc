/* A small integer convolution network, run three times. A table-driven interpreter reports each
 * layer to a profiler, as TensorFlow Lite Micro does, and regions look inside the convolutions. */
#include "board.h"

#include <tare/bare.h>
#include <tare/tflm.h>

namespace
{

struct Tensor {
    int8_t *values;
    int side, channels;

    int8_t &at(int y, int x, int channel) const
    {
        return values[(y * side + x) * channels + channel];
    }
    int size() const
    {
        return side * side * channels;
    }
};

constexpr int kernel_side = 3, most_channels = 16, most_side = 20;
int8_t weights[most_channels * most_channels * kernel_side * kernel_side];
int8_t arena[2][most_side * most_side * most_channels];

void fill(int8_t *values, int count)
{
    static uint32_t state = 1;
    for (int i = 0; i < count; i++) {
        state = state * 1664525 + 1013904223;
        values[i] = static_cast<int8_t>(state >> 24);
    }
}

int8_t requantize(int32_t sum)
{
    sum >>= 8;
    return static_cast<int8_t>(sum < 0 ? 0 : sum > 127 ? 127 : sum);
}

int32_t dot(const int8_t *left, const int8_t *right, int count)
{
    int32_t sum = 0;
    for (int i = 0; i < count; i++)
        sum += left[i] * right[i];
    return sum;
}

void convolve_pixel(const Tensor &in, const Tensor &out, int y, int x)
{
    TARE_SCOPE("pixel");
    int32_t sums[most_channels];
    const int channels = out.channels, row = kernel_side * in.channels;

    TARE_BEGIN("accumulate");
    for (int channel = 0; channel < channels; channel++) {
        sums[channel] = 0;
        for (int dy = 0; dy < kernel_side; dy++)
            sums[channel] +=
                dot(&in.at(y + dy, x, 0), &weights[(channel * kernel_side + dy) * row], row);
    }
    TARE_END("accumulate");

    TARE_BEGIN("requantize");
    for (int channel = 0; channel < channels; channel++)
        out.at(y, x, channel) = requantize(sums[channel]);
    TARE_END("requantize");
}

void convolve(const Tensor &in, const Tensor &out)
{
    for (int y = 0; y < out.side; y++)
        for (int x = 0; x < out.side; x++)
            convolve_pixel(in, out, y, x);
}

void max_pool(const Tensor &in, const Tensor &out)
{
    for (int y = 0; y < out.side; y++)
        for (int x = 0; x < out.side; x++)
            for (int channel = 0; channel < out.channels; channel++) {
                int8_t most = INT8_MIN;
                for (int i = 0; i < 4; i++) {
                    int8_t value = in.at(2 * y + i / 2, 2 * x + i % 2, channel);
                    most = value > most ? value : most;
                }
                out.at(y, x, channel) = most;
            }
}

void fully_connect(const Tensor &in, const Tensor &out)
{
    for (int i = 0; i < out.channels; i++)
        out.values[i] = requantize(dot(in.values, &weights[i * in.size()], in.size()) >> 2);
}

const struct Layer {
    const char *tag;
    void (*run)(const Tensor &, const Tensor &);
    int side, channels;
} model[] = {{"CONV_2D", convolve, 18, 8},
             {"MAX_POOL_2D", max_pool, 9, 8},
             {"CONV_2D", convolve, 7, 16},
             {"MAX_POOL_2D", max_pool, 3, 16},
             {"FULLY_CONNECTED", fully_connect, 1, 10}};

int classify(Tensor in)
{
    tare::LayerProfiler<> profiler;
    for (const Layer &layer : model) {
        const Tensor out = {arena[in.values == arena[0]], layer.side, layer.channels};
        uint32_t event = profiler.BeginEvent(layer.tag);
        layer.run(in, out);
        profiler.EndEvent(event);
        in = out;
    }
    int best = 0;
    for (int i = 1; i < in.channels; i++)
        best = in.values[i] > in.values[best] ? i : best;
    return best;
}

} // namespace

int main(void)
{
    fill(weights, sizeof weights);
    for (int run = 0; run < 3; run++) {
        const Tensor image = {arena[0], most_side, 3};
        fill(image.values, image.size());

        tare_bare_start("network");
        int best = classify(image);
        tare_bare_report(board_put);

        board_print("class ");
        board_put(static_cast<char>('0' + best));
        board_put('\n');
    }
    return 0;
}
