/* Loops that compilers turn into vector code, and a switch. It needs no library. */

void scale(float *restrict to, const float *restrict from, float factor, int count)
{
    for (int i = 0; i < count; i++)
        to[i] = from[i] * factor + to[i];
}

int dot(const signed char *left, const signed char *right, int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += left[i] * right[i];
    return sum;
}

void gather(int *restrict to, const int *restrict from, const int *restrict places, int count)
{
    for (int i = 0; i < count; i++)
        to[i] = places[i] > 0 ? from[places[i]] : -1;
}

void average(unsigned char *restrict to, const unsigned char *restrict from, int count)
{
    for (int i = 0; i < count; i++)
        to[i] = (unsigned char)((to[i] + from[i] + 1) >> 1);
}

int apply(int operation, int a, int b)
{
    switch (operation) {
    case 0:
        return a + b;
    case 1:
        return a - b;
    case 2:
        return a * b;
    case 3:
        return a ^ 0x12345678;
    case 4:
        return a << (b & 7);
    case 5:
        return a | b;
    default:
        return 0;
    }
}
