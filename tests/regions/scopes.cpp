// Regions in C++: exceptions, templates, lambdas and a static object's destructor.
#include <stdexcept>
#include <string>
#include <tare.h>

namespace
{

struct Farewell {
    ~Farewell()
    {
        TARE_SCOPE("destructor");
    }
} farewell;

template <int Number> void throws()
{
    TARE_SCOPE("throws");
    throw std::runtime_error(std::to_string(Number));
}

} // namespace

int main()
{
    for (auto thrower : {throws<1>, throws<2>}) {
        try {
            thrower();
        } catch (const std::runtime_error &error) {
            [&] {
                TARE_SCOPE_REGION(TARE_REGION((std::string("caught ") + error.what()).c_str()));
            }();
        }
    }
}
