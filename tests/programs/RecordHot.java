/**
 * Calls a small method from a hot loop, for as many milliseconds as its argument says. With a
 * second argument it then has itself killed.
 */
public class RecordHot {
    static long mix(long value) {
        return value * 6364136223846793005L + 1;
    }

    static long churn(long value) {
        for (int i = 0; i < 2000; i++)
            value = mix(value) ^ i;
        return value;
    }

    public static void main(String[] arguments) throws Exception {
        long end = System.currentTimeMillis() + Long.parseLong(arguments[0]), value = 0;
        for (int round = 0; round < 20000 || System.currentTimeMillis() < end; round++)
            value = churn(value);
        if (arguments.length > 1)
            new ProcessBuilder("sh", "-c", "kill -9 $PPID").start().waitFor();
        System.exit(value == 1 ? 1 : 0);
    }
}
