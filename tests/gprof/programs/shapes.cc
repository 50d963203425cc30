// Overloads, a template and a constructor.
namespace wave
{
volatile double sink;

struct Grid {
    explicit Grid(int n)
    {
        sink = n;
    }
};

void step(int n)
{
    sink = n;
}

void step(double x)
{
    sink = x;
}

template <typename T> void twice(T value)
{
    step(value);
    step(value);
}
} // namespace wave

int main()
{
    wave::Grid grid(2);
    wave::twice(1);
    wave::twice(1.0);
    wave::step(3);
}
