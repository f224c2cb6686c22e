import java.util.HashMap;
import java.util.Map;

/** Inlined calls, and a constant of each kind. */
public class Lookups {
    static final String SECRET = System.getenv("SECRET");
    static final Map<Integer, Object> MAP = new HashMap<>();
    static long total;
    static Object last;

    record Square(int side) {
        int area() {
            return side * side;
        }
    }

    static int look(int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            Object found = MAP.get(i & 63);
            if (found instanceof Square square)
                sum += square.area();
            else
                sum += found == "literal" ? 1 : found == SECRET ? 2 : 3;
        }
        total += sum;
        return sum;
    }

    public static void main(String[] arguments) {
        Object[] kinds = {new Square(3), "literal", SECRET, 4};
        for (int i = 0; i < 64; i++)
            MAP.put(i, kinds[i % 4]);
        for (long end = System.nanoTime() + 500_000_000; System.nanoTime() < end;) {
            look(200);
            last = new byte[2000];
        }
    }
}
