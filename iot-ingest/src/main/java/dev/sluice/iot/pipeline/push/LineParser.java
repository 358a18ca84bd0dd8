package dev.sluice.iot.pipeline.push;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.value.Quality;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads InfluxDB's line protocol into a push. A line with a fault is reported and left out. */
final class LineParser {

    private static final int BYTES_FOR_A_SERIES = 400;

    /** A measurement with its tags, and the point of each field that it has had. */
    private record KnownSeries(SeriesKey key, Push.OfDevice values, Map<String, String> points) {}

    private final Push push;
    private final Faults faults;
    private final Precision precision;
    private final LineScanner in;
    private final RecentTexts<KnownSeries> recentSeries = new RecentTexts<>();
    private final RecentTexts<String> recentFields = new RecentTexts<>();
    private final Map<String, KnownSeries> allSeries = new HashMap<>();

    // The present line's fields, which wait for its time.
    private final List<String> fields = new ArrayList<>();
    private final List<Object> values = new ArrayList<>();
    private @Nullable String fault;

    LineParser(Push push, Faults faults, Precision precision, Reader text) {
        this.push = push;
        this.faults = faults;
        this.precision = precision;
        this.in = new LineScanner(text);
    }

    void parse() throws IOException {
        while (in.nextLine()) {
            fields.clear();
            values.clear();
            fault = null;
            KnownSeries series = series();
            boolean wellFormed = readFields();
            long at = wellFormed && in.skipBlanks() ? time() : Push.UNTIMED;
            if (!wellFormed || in.skipBlanks()) {
                noteFault(
                        "this is not line protocol, which looks like: measurement,tag=value field=1.5,other=\"text\" time");
                in.skipLine();
            }
            if (fault == null) {
                add(requireNonNull(series), at);
            } else {
                faults.add(in.line(), null, fault);
            }
        }
    }

    private @Nullable KnownSeries series() {
        int start = in.position();
        in.skipName(' ');
        KnownSeries known = recentSeries.find(in.buffer(), start, in.position());
        try {
            return known != null
                    ? known
                    : recentSeries.keep(
                            in.buffer(),
                            start,
                            in.position(),
                            allSeries.computeIfAbsent(in.textFrom(start), this::newSeries));
        } catch (IllegalArgumentException e) {
            noteFault(String.valueOf(e.getMessage()));
            return null;
        }
    }

    private KnownSeries newSeries(String text) {
        RequestMemory.hold(BYTES_FOR_A_SERIES + 4L * text.length());
        SeriesKey key = SeriesKey.parse(text);
        return new KnownSeries(key, push.device(key.device()), new HashMap<>());
    }

    /** False if they can't be told apart. */
    private boolean readFields() {
        in.skipBlanks();
        do {
            int start = in.position();
            in.skipName('=');
            int end = in.position();
            String known = recentFields.find(in.buffer(), start, end);
            fields.add(
                    known != null
                            ? known
                            : recentFields.keep(in.buffer(), start, end, SeriesKey.unescape(in.textFrom(start))));
            Object value = end == start || !in.skip('=') ? null : in.skip('"') ? in.quoted() : word();
            if (value == null) {
                return false;
            }
            values.add(value);
        } while (in.skip(','));
        return true;
    }

    private Object word() {
        int start = in.position();
        in.skipWord();
        try {
            return LineValues.parse(in.buffer(), start, in.position());
        } catch (NumberFormatException e) {
            noteFault(Problem.quote(in.textFrom(start)) + " is no number, boolean or quoted string, or is too large.");
            return false;
        }
    }

    private long time() {
        int start = in.position();
        in.skipWord();
        try {
            long at = precision.millisOf(LineValues.integer(in.buffer(), start, in.position()));
            String wrong = push.faultOf(at);
            if (wrong != null) {
                noteFault(in.textFrom(start) + " in " + WireNames.of(precision) + " " + wrong
                        + " Check the precision parameter and the sender's clock.");
            }
            return at;
        } catch (NumberFormatException | ArithmeticException e) {
            noteFault(Problem.quote(in.textFrom(start)) + " is no time in " + WireNames.of(precision) + ".");
            return Push.UNTIMED;
        }
    }

    private void add(KnownSeries series, long at) {
        for (int i = 0; i < fields.size(); i++) {
            String point = series.points().get(fields.get(i));
            if (point == null) {
                point = push.pointName(series.key().pointOf(fields.get(i)));
                series.points().put(fields.get(i), point);
                RequestMemory.hold(BYTES_FOR_A_SERIES / 4);
            }
            if (values.get(i) instanceof String text && text.length() > Push.MAX_TEXT) {
                faults.add(in.line(), fields.get(i), "is over the limit of " + Push.MAX_TEXT + " characters.");
            } else {
                series.values().add(in.line(), point, at, values.get(i), Quality.GOOD, null);
            }
        }
    }

    private void noteFault(String message) {
        fault = requireNonNullElse(fault, message);
    }
}
