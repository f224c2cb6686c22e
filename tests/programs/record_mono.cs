// Calls a small method from a hot loop.
using System.Runtime.CompilerServices;

static class RecordHot
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Mix(long value) => value * 6364136223846793005L + 1;

    static long Churn(long value)
    {
        for (int i = 0; i < 2000; i++)
            value = Mix(value) ^ i;
        return value;
    }

    static int Main()
    {
        long value = 0;
        for (int round = 0; round < 50000; round++)
            value = Churn(value);
        return value == 1 ? 1 : 0;
    }
}
