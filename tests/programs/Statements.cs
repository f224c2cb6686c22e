// Each statement that must have code of its own ends in a comment that names an instruction of it.
using System;
using System.Runtime.CompilerServices;

static class Statements
{
    static long s_modulus = Environment.ProcessorCount + 1000, s_sink;
    [ThreadStatic] static long t_calls;
    [ThreadStatic] static object t_last;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static long Total(int[] values)
    {
        long total = 0;
        for (int i = 0; i < values.Length; i++)
            total += values[i];
        return total;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Work(int[] values)
    {
        long total = Total(values);
        for (int i = 0; i < 20; i++)
        {
            s_sink = (s_sink + total) % s_modulus; // idiv
            values[i] *= 77; // imul
            t_calls ^= 0x5a5a; // 0x5a5a
        }
        t_last = values;
        return total;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Count<T>(T[] values) where T : struct
    {
        int hash = 0;
        foreach (var value in values)
            hash = hash * 31 + value.GetHashCode();
        return hash;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static byte[] Make(int size) => new byte[size];

    static void Main()
    {
        var (small, large) = (new int[100], new long[100]);
        for (long end = Environment.TickCount64 + 700; Environment.TickCount64 < end;)
            for (int i = 0; i < 10; i++)
                s_sink += Work(small) + Count(small) + Count(large) + Make(8).Length
                    + Make(16).Length + Make(24).Length;
    }
}
