package duipai;

import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.IntConsumer;

/** What the built copy of a source calls for its clocks, its entropy and its exit. The rules are chance.c's. */
public final class Duipai {
    /** A Random with the ranged draws that ThreadLocalRandom has in every version of Java. */
    public static final class Generator extends Random {
        Generator(long seed) { super(seed); }
        public int nextInt(int low, int high) { return (int) nextLong(low, high); }
        public long nextLong(long high) { return nextLong(0, high); }
        public long nextLong(long low, long high) { return new SplittableRandom(nextLong()).nextLong(low, high); }
        public double nextDouble(double high) { return nextDouble() * high; }
        public double nextDouble(double low, double high) { return low + nextDouble(high - low); }
    }

    private static final boolean SCRIPTED = System.getenv("DUIPAI_GENERATING") != null;
    private static Generator generator;
    private static boolean seeded;
    private static long epoch, readings, firstReading;
    static IntConsumer onExit;

    static {
        String seed = System.getenv("DUIPAI_SEED");
        beginRun(seed == null ? -1 : Long.parseLong(seed));
    }

    static void beginRun(long seed) {
        seeded = seed >= 0;
        generator = new Generator(new SplittableRandom(seeded ? 2 * seed + (SCRIPTED ? 1 : 0) : System.nanoTime()).nextLong());
        epoch = generator.nextLong() >>> 4;
        readings = firstReading = 0;
    }

    public static long nanoTime() {
        if (seeded && SCRIPTED) return epoch + readings++ * 1000003;
        long now = System.nanoTime();
        if (firstReading == 0) firstReading = now;
        return seeded ? epoch + now - firstReading : now;
    }

    public static long currentTimeMillis() { return seeded ? nanoTime() / 1000000 : System.currentTimeMillis(); }
    public static Generator generator() { return generator; }
    public static long nextSeed() { return generator.nextLong(); }
    public static double random() { return generator.nextDouble(); }
    public static void shuffle(List<?> list) { Collections.shuffle(list, generator); }
    public static void shuffle(List<?> list, Random random) { Collections.shuffle(list, random); }

    public static void exit(int code) {
        if (onExit != null) onExit.accept(code);
        System.exit(code);
    }
}
