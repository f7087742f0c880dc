// C++ names of every shape that --hot must find.
namespace net
{
struct Layer {
    static int run(int count);
    static int run(float scale, int count);
};

int Layer::run(int count)
{
    return count + 1;
}

int Layer::run(float scale, int count)
{
    return static_cast<int>(scale) * count;
}

template <typename Left, typename Right> int mix(Left left, Right right)
{
    return static_cast<int>(left + right);
}
} // namespace net

int main()
{
    return net::Layer::run(1) + net::Layer::run(2.0F, 3) + net::mix(1, 'a') + net::mix(1ULL, 2ULL);
}

namespace net
{
namespace
{
__attribute__((used)) int Eval(Layer *, const Layer *, unsigned long long)
{
    return 1;
}
} // namespace
} // namespace net
