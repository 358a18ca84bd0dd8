package dev.sluice.iot.value;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.wire.TextSize;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Samples as columns of primitives. As a list it makes an object for each, which loops over many values avoid. */
public final class SampleColumns extends AbstractList<Sample> implements RandomAccess {

    private static final int BYTES_FOR_A_SAMPLE = 24;
    private static final int BYTES_FOR_A_TEXT = 50;

    /** A sample's text and reason. Few have either. */
    record Texts(@Nullable String value, @Nullable String reason) {}

    long[] times;

    /** As in {@link SampleCodec}. */
    byte[] tags;

    /** An integer, or a float's bits. */
    long[] bits;

    /** Empty until a sample has any. */
    @Nullable
    Texts[] texts = {};

    private int size;

    public SampleColumns() {
        this(4);
    }

    public SampleColumns(int capacity) {
        this(new long[capacity], new byte[capacity], new long[capacity], 0);
    }

    SampleColumns(long[] times, byte[] tags, long[] bits, int size) {
        this.times = times;
        this.tags = tags;
        this.bits = bits;
        this.size = size;
    }

    public static SampleColumns of(List<Sample> samples) {
        var columns = new SampleColumns(samples.size());
        columns.addAll(samples);
        return columns;
    }

    @Override
    public int size() {
        return size;
    }

    public long at(int index) {
        return times[index];
    }

    public void setAt(int index, long at) {
        times[index] = at;
    }

    /** As {@link Sample#number()}. */
    public double number(int index) {
        // The tag of a good sample with no reason is its kind.
        return switch (tags[index]) {
            case SampleCodec.FLOAT64 -> Double.longBitsToDouble(bits[index]);
            case SampleCodec.INT64 -> (double) bits[index];
            default -> get(index).number();
        };
    }

    /** {@link #number} for a range of places. */
    public double[] numbers(int from, int to) {
        double[] numbers = new double[to - from];
        for (int i = from; i < to; i++) {
            numbers[i - from] = number(i);
        }
        return numbers;
    }

    public @Nullable Object value(int index) {
        return switch (tags[index] & SampleCodec.KIND_MASK) {
            case SampleCodec.FLOAT64 -> Double.longBitsToDouble(bits[index]);
            case SampleCodec.INT64 -> bits[index];
            case SampleCodec.UINT64 -> SampleCodec.aboveLongs(bits[index]);
            case SampleCodec.TEXT -> requireNonNull(textsOf(index)).value();
            case SampleCodec.TRUE -> true;
            case SampleCodec.FALSE -> false;
            default -> null;
        };
    }

    @Override
    public Sample get(int index) {
        Texts its = textsOf(Objects.checkIndex(index, size));
        return new Sample(
                times[index], value(index), SampleCodec.qualityOf(tags[index]), its == null ? null : its.reason());
    }

    /** What the sample's text and reason take of the heap. */
    public int textBytes(int index) {
        Texts its = textsOf(index);
        return its == null ? 0 : TextSize.bytesOf(its.value()) + TextSize.bytesOf(its.reason());
    }

    public int heapBytes(int index) {
        return BYTES_FOR_A_SAMPLE + (textsOf(index) == null ? 0 : BYTES_FOR_A_TEXT + textBytes(index));
    }

    public long heapBytes() {
        return texts.length == 0
                ? (long) BYTES_FOR_A_SAMPLE * size
                : IntStream.range(0, size).mapToLong(this::heapBytes).sum();
    }

    /** The place of the first sample at this time or later, if no two have one time and they are in order. */
    public int placeOf(long at) {
        int found = Arrays.binarySearch(times, 0, size, at);
        return found >= 0 ? found : -found - 1;
    }

    @Override
    public boolean add(Sample sample) {
        add(sample.at(), sample.value(), sample.quality(), sample.reason());
        return true;
    }

    public void add(long at, @Nullable Object value, Quality quality, @Nullable String reason) {
        int tag = SampleCodec.tagOf(value, quality, reason);
        long number = value instanceof Double real
                ? Double.doubleToRawLongBits(real)
                : value instanceof Number whole ? whole.longValue() : 0;
        String text = value instanceof String given ? given : null;
        add(at, (byte) tag, number, text == null && reason == null ? null : new Texts(text, reason));
    }

    public void addFrom(SampleColumns other, int index) {
        add(other.times[index], other.tags[index], other.bits[index], other.textsOf(index));
    }

    public void addFrom(SampleColumns other, int from, int to) {
        makeRoom(to - from);
        System.arraycopy(other.times, from, times, size, to - from);
        System.arraycopy(other.tags, from, tags, size, to - from);
        System.arraycopy(other.bits, from, bits, size, to - from);
        for (int index = from; index < Math.min(to, other.texts.length); index++) {
            setTexts(size + index - from, other.texts[index]);
        }
        size += to - from;
    }

    /** A copy. */
    public SampleColumns slice(int from, int to) {
        var slice = new SampleColumns(to - from);
        slice.addFrom(this, from, to);
        return slice;
    }

    @Nullable
    Texts textsOf(int index) {
        return index < texts.length ? texts[index] : null;
    }

    void setTexts(int index, @Nullable Texts its) {
        if (its == null) {
            return;
        }
        if (index >= texts.length) {
            texts = Arrays.copyOf(texts, times.length);
        }
        texts[index] = its;
    }

    private void add(long at, byte tag, long number, @Nullable Texts its) {
        makeRoom(1);
        times[size] = at;
        tags[size] = tag;
        bits[size] = number;
        setTexts(size++, its);
    }

    private void makeRoom(int more) {
        if (size + more > times.length) {
            int capacity = Math.max(size + more, size + size / 2 + 8);
            times = Arrays.copyOf(times, capacity);
            tags = Arrays.copyOf(tags, capacity);
            bits = Arrays.copyOf(bits, capacity);
        }
    }
}
