// Hot methods that refer to one of everything that .NET code can refer to.
// Usage: Ledger N [crash | child | fixed]. N is milliseconds of processor time, or with "fixed" rounds.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace Books
{
    interface IRate { int Apply(int amount); }
    class Flat : IRate { [MethodImpl(NoInlining)] public int Apply(int amount) => amount + 3; }
    class Steep : IRate { [MethodImpl(NoInlining)] public int Apply(int amount) => amount * 5; }
    struct Span3 { public long First, Second; public string Label; }

    class Shelf<T>
    {
        public static int s_uses;
        public class Slot { public T Item; }
        [MethodImpl(NoInlining)] public int Put(T item) => ++s_uses;
        [MethodImpl(NoInlining)] public int Drop(List<T> items) => items.Count;
    }

    static class Totals
    {
        public static long s_grand;
        public static object s_last;
    }

    class Ledger
    {
        public class Entry { public int Amount; }

        static int s_count;
        static double s_scale = 1;
        static string s_note;
        static Span3 s_span;
        static Guid s_id;
        static bool s_never;
        static Func<int, int> s_step;

        [MethodImpl(NoInlining)] static int Check(int amount) => amount & 1023;
        [MethodImpl(NoInlining)] static int Twice(int amount) => amount * 2;
        [MethodImpl(NoInlining)] static int Thrice(int amount) => amount * 3;
        [MethodImpl(NoInlining)] static void Keep(object thing) => Totals.s_last = thing;
        [MethodImpl(NoInlining)] static void Use(Guid id) { }
        [MethodImpl(NoInlining)] static T Pick<T>(T first, T second) => s_never ? first : second;
        [MethodImpl(NoInlining)] static void Audit(string why, ref long sum, double[,] table) { }
        [MethodImpl(NoInlining)] static void Refuse(Entry entry, List<int>[] lists) { }
        [DllImport("libc", EntryPoint = "abs")] static extern int Magnitude(int value);
        [DllImport("libc", EntryPoint = "clock")] static extern long Microseconds();

        [MethodImpl(NoInlining)]
        static int Post(int amount)
        {
            s_count += Check(amount);
            Totals.s_grand += amount;
            s_scale = s_scale * 0.5 + 1.25;
            s_span.Second += amount;
            s_note = (amount & 1) == 0 ? "even entry" : "odd \u00e9ntry";
            Use(s_id);
            if (s_never)
            {
                Audit("never audited", ref Totals.s_grand, null);
                Refuse(null, null);
                Console.WriteLine(Pick(1.5, 2.5));
                Console.WriteLine(new Shelf<long>().Drop(null));
            }
            return s_count;
        }

        [MethodImpl(NoInlining)]
        static void Make(int amount)
        {
            Keep(new Entry { Amount = amount });
            Keep(new Shelf<int>.Slot());
            Keep(new Entry[2]);
            Keep(new KeyValuePair<string, int>());
            Keep(typeof(Steep));
            Shelf<short>.s_uses += Pick(amount, 1);
        }

        [MethodImpl(NoInlining)]
        static unsafe int Dispatch(IRate rate, Shelf<string> shelf, int amount)
        {
            s_step = new Func<int, int>(Twice);
            delegate*<int, int> pointer = &Thrice;
            Totals.s_grand += (long)pointer & 1;
            return rate.Apply(amount) + s_step(amount) + shelf.Put("shelved") + Magnitude(amount);
        }

        [MethodImpl(NoInlining)]
        static int Classify(int amount)
        {
            switch (amount & 7)
            {
                case 0: return Check(amount) + 1;
                case 1: return Twice(amount) ^ 5;
                case 2: return Thrice(amount) - 9;
                case 3: return amount * amount;
                case 4: return amount / 3;
                case 5: return amount % 11;
                case 6: return ~amount;
                default: return 0;
            }
        }

        [MethodImpl(NoInlining | AggressiveOptimization)]
        static long Sum(int[] amounts)
        {
            long sum = 0;
            foreach (int amount in amounts)
                sum += amount;
            return sum;
        }

        [MethodImpl(NoInlining)]
        static void Round(IRate[] rates, Shelf<string> shelf, int[] amounts)
        {
            for (int i = 0; i < 500; i++)
            {
                Make(Post(i) + Classify(i));
                Dispatch(rates[i & 1], shelf, i);
            }
            Totals.s_grand += Sum(amounts);
        }

        static unsafe int Main(string[] arguments)
        {
            string mode = arguments.Length > 1 ? arguments[1] : "";
            if (mode == "child")
            {
                var child = Process.Start(Environment.ProcessPath,
                                          new[] { typeof(Ledger).Assembly.Location, arguments[0] });
                child.WaitForExit();
                return child.ExitCode;
            }
            s_id = Guid.NewGuid();
            var rates = new IRate[] { new Flat(), new Steep() };
            var shelf = new Shelf<string>();
            var amounts = new int[20000];
            long limit = long.Parse(arguments[0]), start = Microseconds();
            for (long n = 0; (mode == "fixed" ? n : (Microseconds() - start) / 1000) < limit; n++)
                Round(rates, shelf, amounts);
            if (mode == "crash")
                Process.GetCurrentProcess().Kill();
            return 0;
        }
    }
}
