package dev.sluice.iot.value;

import dev.sluice.iot.device.PointId;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.RandomAccess;
import java.util.function.IntPredicate;

/** Readings as columns, which is their form from the parser or the poller until they are stored. */
public final class ReadingColumns extends AbstractList<Reading> implements RandomAccess {

    private static final int BYTES_FOR_A_POINT_AND_NAME = 12;

    private final SampleColumns samples;
    long[] points;
    String[] names;

    public ReadingColumns() {
        this(4);
    }

    public ReadingColumns(int capacity) {
        this(new SampleColumns(capacity), new long[capacity], new String[capacity]);
    }

    ReadingColumns(SampleColumns samples, long[] points, String[] names) {
        this.samples = samples;
        this.points = points;
        this.names = names;
    }

    public static ReadingColumns of(List<Reading> readings) {
        if (readings instanceof ReadingColumns already) {
            return already;
        }
        var columns = new ReadingColumns(readings.size());
        columns.addAll(readings);
        return columns;
    }

    @Override
    public int size() {
        return samples.size();
    }

    public SampleColumns samples() {
        return samples;
    }

    public long point(int index) {
        return points[index];
    }

    public void setPoint(int index, long point) {
        points[index] = point;
    }

    public String name(int index) {
        return names[index];
    }

    /** As {@link Reading#textBytes()}. */
    public int textBytes(int index) {
        return names[index].length() + samples.textBytes(index);
    }

    public long heapBytes() {
        return samples.heapBytes() + (long) BYTES_FOR_A_POINT_AND_NAME * size();
    }

    @Override
    public Reading get(int index) {
        Sample sample = samples.get(index);
        return new Reading(
                new PointId(points[index]),
                names[index],
                sample.value(),
                sample.at(),
                sample.quality(),
                sample.reason());
    }

    @Override
    public boolean add(Reading reading) {
        next(reading.point().value(), reading.name())
                .add(reading.at(), reading.value(), reading.quality(), reading.reason());
        return true;
    }

    /** Begins a reading. The caller adds its one sample to the columns that this returns. */
    public SampleColumns next(long point, String name) {
        makeRoom(1);
        points[size()] = point;
        names[size()] = name;
        return samples;
    }

    public void addFrom(ReadingColumns other, int index) {
        next(other.points[index], other.names[index]).addFrom(other.samples, index);
    }

    public void addFrom(ReadingColumns other, int from, int to) {
        makeRoom(to - from);
        System.arraycopy(other.points, from, points, size(), to - from);
        System.arraycopy(other.names, from, names, size(), to - from);
        samples.addFrom(other.samples, from, to);
    }

    /** These very columns, if that is all of them. */
    public ReadingColumns slice(int from, int to) {
        return to - from == size()
                ? this
                : new ReadingColumns(
                        samples.slice(from, to),
                        Arrays.copyOfRange(points, from, to),
                        Arrays.copyOfRange(names, from, to));
    }

    /** The readings at the wanted places: these very columns, if that is all of them. */
    public ReadingColumns where(IntPredicate wanted) {
        int first = 0;
        while (first < size() && wanted.test(first)) {
            first++;
        }
        ReadingColumns kept = slice(0, first);
        for (int index = first + 1; index < size(); index++) {
            if (wanted.test(index)) {
                kept.addFrom(this, index);
            }
        }
        return kept;
    }

    private void makeRoom(int more) {
        if (size() + more > points.length) {
            int capacity = Math.max(size() + more, size() + size() / 2 + 8);
            points = Arrays.copyOf(points, capacity);
            names = Arrays.copyOf(names, capacity);
        }
    }
}
