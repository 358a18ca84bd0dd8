package dev.sluice.iot.driver.polling;

import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.value.Reading;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Holds back readings that say nothing new, for the points that have a deadband, until a heartbeat is due. */
public final class Deadbands {

    private final Map<PointId, BigDecimal> bands = new HashMap<>();
    private final Map<PointId, Reading> reported = new HashMap<>();
    private final long heartbeatMillis;

    public Deadbands(List<Point> points, Duration heartbeat) {
        heartbeatMillis = heartbeat.toMillis();
        for (Point point : points) {
            BigDecimal band = point.definition().deadband();
            if (band != null) {
                bands.put(point.id(), band);
            }
        }
    }

    /** Lets each point's next reading through. */
    public synchronized void forget() {
        reported.clear();
    }

    public synchronized List<Reading> filter(List<Reading> readings) {
        if (bands.isEmpty()) {
            return readings;
        }
        var passed = new ArrayList<Reading>();
        for (Reading reading : readings) {
            BigDecimal band = bands.get(reading.point());
            Reading last = reported.get(reading.point());
            // A notification can overtake a poll. The older reading is not the latest value, so it is no yardstick.
            if (band == null || (last != null && reading.at() < last.at())) {
                passed.add(reading);
            } else if (isNews(last, reading, band)) {
                reported.put(reading.point(), reading);
                passed.add(reading);
            }
        }
        return passed;
    }

    /** Compares with the last reported reading, not the last seen, so that a slow drift shows in the end. */
    private boolean isNews(@Nullable Reading last, Reading now, BigDecimal band) {
        if (last == null
                || last.quality() != now.quality()
                || !Objects.equals(last.reason(), now.reason())
                || now.at() - last.at() >= heartbeatMillis) {
            return true;
        }
        if (last.value() instanceof Number before && now.value() instanceof Number after) {
            BigDecimal change = new BigDecimal(after.toString())
                    .subtract(new BigDecimal(before.toString()))
                    .abs();
            return change.signum() > 0 && change.compareTo(band) >= 0;
        }
        return !Objects.equals(last.value(), now.value());
    }
}
