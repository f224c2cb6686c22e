import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** A fixed amount of work in many of the class library's methods. */
public class Words {
    public static void main(String[] arguments) {
        long total = 0;
        for (int round = 0; round < 4000; round++) {
            Map<String, Integer> counts = new HashMap<>();
            IntStream.range(0, 2000).mapToObj(i -> String.format("%x", i * 31 % 500))
                .forEach(word -> counts.merge(word, 1, Integer::sum));
            total += counts.keySet().stream().sorted().filter(word -> word.matches("1.*")).count();
        }
        System.exit(total > 0 ? 0 : 1);
    }
}
