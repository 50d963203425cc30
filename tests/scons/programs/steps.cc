extern "C" double step(double value);

int main()
{
    double value = 1;
    for (int i = 0; i < 100; i++)
        value = step(value);
    return value > 0 ? 0 : 1;
}
