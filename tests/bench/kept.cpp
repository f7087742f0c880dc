// TARE_KEEP takes any C++ value, and the work that made it stays.
#include <algorithm>
#include <map>
#include <memory>
#include <numeric>
#include <string>
#include <tare/bench.h>
#include <vector>

namespace
{
TARE_BENCH_SIZES(sum, doubles, 100, 1000)
{
    std::vector<double> values(TARE_SIZE, 1.5);
    TARE_KEEP(values.data());
    TARE_BENCH_LOOP
    {
        TARE_KEEP(std::accumulate(values.begin(), values.end(), 0.0));
    }
}

TARE_BENCH(objects, several)
{
    int array[3] = {1, 2, 3};
    TARE_BENCH_LOOP
    {
        TARE_KEEP(std::string(100, 'x'));
        TARE_KEEP(std::unique_ptr<int>(new int(1)));
        TARE_KEEP(std::map<int, char>{{1, 'a'}, {2, 'b'}});
        TARE_KEEP(array);
        TARE_KEEP(array[0] > 1);
        TARE_KEEP(1.5F * static_cast<float>(array[1]));
        TARE_KEEP(2.0L * array[2]);
    }
}
} // namespace
