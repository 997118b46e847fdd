double step(double x)
{
    STEP;
    return x;
}
