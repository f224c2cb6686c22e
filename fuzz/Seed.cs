// A little of each thing that metadata and PDBs hold.
class Shelf<T>
{
    struct Slot { public T[] Items; }

    static string Name(System.Collections.Generic.IList<T> list, ref int count)
    {
        count += list.Count + new Slot { Items = new T[1] }.Items.Length;
        return count > 1 ? "many" : "one";
    }
}
