package dev.sluice.iot.pipeline.push;

import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.wire.TextSize;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.ReadingColumns;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The values of one request by device, as a parser leaves them: with names, and no point ids yet. */
final class Push {

    static final int MAX_TEXT = 1024;

    /** The time of a value that came without one. */
    static final long UNTIMED = Long.MIN_VALUE;

    /** The point of a value that has not been looked up, or is to be made. */
    static final long UNKNOWN = 0;

    /** The point of a value that has a fault. */
    static final long REFUSED = -1;

    private static final int BYTES_FOR_A_VALUE = 90;
    private static final int BYTES_FOR_A_NAME = 130;
    private static final int BYTES_FOR_A_DEVICE = 700;

    final class OfDevice {

        final String name;
        final ReadingColumns readings = new ReadingColumns();
        private int[] lines = new int[4];
        private boolean allTimed = true;

        private OfDevice(String name) {
            this.name = name;
        }

        void add(long line, String point, long at, @Nullable Object value, Quality quality, @Nullable String reason) {
            if (readings.size() == lines.length) {
                lines = Arrays.copyOf(lines, 2 * lines.length);
                RequestMemory.hold((long) BYTES_FOR_A_VALUE * readings.size());
            }
            if (value instanceof String || reason != null) {
                RequestMemory.hold(BYTES_FOR_A_VALUE + TextSize.bytesOf(value) + TextSize.bytesOf(reason));
            }
            lines[readings.size()] = (int) line;
            readings.next(UNKNOWN, point).add(at, value, quality, reason);
            allTimed &= at != UNTIMED;
            count++;
        }

        long lineOf(int index) {
            return lines[index];
        }

        boolean allTimed() {
            return allTimed;
        }
    }

    private final Map<String, OfDevice> byDevice = new LinkedHashMap<>();
    private final Map<String, String> names = new HashMap<>();
    private final long earliest;
    private final long latest;
    private int count;

    /** Measurement times must lie from {@code earliest} to {@code latest}. */
    Push(long earliest, long latest) {
        this.earliest = earliest;
        this.latest = latest;
    }

    OfDevice device(String name) {
        return byDevice.computeIfAbsent(name, unseen -> {
            RequestMemory.hold(BYTES_FOR_A_DEVICE + TextSize.bytesOf(unseen));
            return new OfDevice(unseen);
        });
    }

    /** One string for all values of a point. */
    String pointName(String name) {
        return names.computeIfAbsent(name, unseen -> {
            RequestMemory.hold(BYTES_FOR_A_NAME + TextSize.bytesOf(unseen));
            return unseen;
        });
    }

    List<OfDevice> devices() {
        return byDevice.values().stream()
                .filter(device -> !device.readings.isEmpty())
                .toList();
    }

    int count() {
        return count;
    }

    /** Null for a time that history takes. */
    @Nullable
    String faultOf(long at) {
        if (at > latest) {
            return "is in the future, and would hide every value until then.";
        }
        return at < earliest
                ? "is older than history's retention, which reaches back to " + Instant.ofEpochMilli(earliest) + "."
                : null;
    }
}
