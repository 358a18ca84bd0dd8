package dev.sluice.iot.value;

/**
 * Packs a column of integers in runs. A run is its length, its first number, and then the others in as few bits as they need:
 * as steps or as they are, whichever is shorter, less the smallest. So even steps take no bits at all.
 */
public final class PackedLongs {

    private static final int LONGEST_UNEVEN_RUN = 128;
    private static final int SHORTEST_EVEN_RUN = 32;
    private static final int AS_STEPS = 0x80;

    private PackedLongs() {}

    public static void write(ByteSink out, long[] numbers, int count) {
        long previous = 0;
        for (int from = 0; from < count; ) {
            int to = endOfRun(numbers, from, count);
            out.unsigned(to - from).signed(numbers[from] - previous);
            if (to - from > 1) {
                writeRest(out, numbers, from, to);
            }
            previous = numbers[to - 1];
            from = to;
        }
    }

    public static long[] read(ByteSource in, int count) {
        long[] numbers = new long[count];
        long previous = 0;
        for (int from = 0; from < count; ) {
            int length = in.count(count - from);
            if (length == 0) {
                throw new IllegalArgumentException("a run is empty");
            }
            numbers[from] = previous + in.signed();
            if (length > 1) {
                readRest(in, numbers, from, from + length);
            }
            from += length;
            previous = numbers[from - 1];
        }
        return numbers;
    }

    /** A long stretch of even steps is a run of its own. */
    private static int endOfRun(long[] numbers, int from, int count) {
        int evenFrom = from;
        for (int i = from + 2; i < count; i++) {
            if (numbers[i] - numbers[i - 1] != numbers[i - 1] - numbers[i - 2]) {
                if (i - evenFrom >= SHORTEST_EVEN_RUN) {
                    return i;
                }
                evenFrom = i - 1;
            }
            if (evenFrom > from && i + 1 - evenFrom >= SHORTEST_EVEN_RUN) {
                return evenFrom;
            }
            if (evenFrom > from && i - from >= LONGEST_UNEVEN_RUN) {
                return i;
            }
        }
        return count;
    }

    private static void writeRest(ByteSink out, long[] numbers, int from, int to) {
        long lowest = Long.MAX_VALUE;
        long highest = Long.MIN_VALUE;
        long lowestStep = Long.MAX_VALUE;
        long highestStep = Long.MIN_VALUE;
        for (int i = from + 1; i < to; i++) {
            lowest = Math.min(lowest, numbers[i]);
            highest = Math.max(highest, numbers[i]);
            lowestStep = Math.min(lowestStep, numbers[i] - numbers[i - 1]);
            highestStep = Math.max(highestStep, numbers[i] - numbers[i - 1]);
        }
        boolean asSteps = widthOf(highestStep - lowestStep) < widthOf(highest - lowest);
        int width = widthOf(asSteps ? highestStep - lowestStep : highest - lowest);
        long[] rests = new long[width == 0 ? 0 : to - from - 1];
        for (int i = 0; i < rests.length; i++) {
            rests[i] = numbers[from + 1 + i] - (asSteps ? numbers[from + i] + lowestStep : lowest);
        }
        out.octet(asSteps ? width | AS_STEPS : width)
                .signed(asSteps ? lowestStep : lowest - numbers[from])
                .bits(rests, width);
    }

    private static void readRest(ByteSource in, long[] numbers, int from, int to) {
        int head = in.octet();
        long base = in.signed();
        in.bits(numbers, from + 1, to, head & ~AS_STEPS);
        long previous = numbers[from];
        if ((head & AS_STEPS) == 0) {
            for (int i = from + 1; i < to; i++) {
                numbers[i] += previous + base;
            }
        } else {
            for (int i = from + 1; i < to; i++) {
                previous += numbers[i] + base;
                numbers[i] = previous;
            }
        }
    }

    private static int widthOf(long range) {
        return Long.SIZE - Long.numberOfLeadingZeros(range);
    }
}
