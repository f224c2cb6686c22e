// Two small benchmarks whose code differs between .NET 8 and 10. Each prints its time per call.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;

static class Booleans
{
    static readonly bool[] s_values = new bool[1024];
    static readonly char[] s_text = new char[5 * 1024];

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Consume<T>(Span<T> items) { }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void WriteBools()
    {
        Span<char> rest = s_text;
        foreach (bool value in s_values)
        {
            value.TryFormat(rest, out int written);
            rest = rest.Slice(written);
        }
        Consume(rest);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Work(int size)
    {
        Span<byte> buffer = size <= 8 ? stackalloc byte[8] : GC.AllocateUninitializedArray<byte>(size);
        Consume(buffer);
    }

    static void Main(string[] arguments)
    {
        for (int i = 0; i < s_values.Length; i++)
            s_values[i] = i % 3 == 0;
        Action benchmark = arguments[0] == "WriteBools" ? WriteBools : () => Work(32);
        var clock = Stopwatch.StartNew();
        foreach (long milliseconds in new[] { 400, 500 })
        {
            long calls = 0;
            for (clock.Restart(); clock.ElapsedMilliseconds < milliseconds; calls += 100)
                for (int i = 0; i < 100; i++)
                    benchmark();
            if (milliseconds == 500)
                Console.WriteLine($"{arguments[0]}: {clock.Elapsed.TotalNanoseconds / calls:F2} ns/op");
        }
    }
}
