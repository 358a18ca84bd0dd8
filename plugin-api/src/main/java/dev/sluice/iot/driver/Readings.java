package dev.sluice.iot.driver;

import dev.sluice.iot.device.Point;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Reading;

/** Readings that are less than good. */
public final class Readings {

    private Readings() {}

    public static Reading bad(Point point, long at, String reason) {
        return new Reading(point.id(), point.name(), null, at, Quality.BAD, reason);
    }

    public static Reading noData(Point point, long at) {
        return bad(point, at, "the device sent its no-data marker");
    }

    /** Casts doubt on a good reading; any other keeps its own reason. */
    public static Reading doubt(Reading reading, String reason) {
        return reading.quality() == Quality.GOOD
                ? new Reading(reading.point(), reading.name(), reading.value(), reading.at(), Quality.UNCERTAIN, reason)
                : reading;
    }

    /** A device's text without the padding and control characters that it may carry. */
    public static String tidy(String text) {
        int end = text.indexOf('\0');
        return (end < 0 ? text : text.substring(0, end))
                .replaceAll("\\p{Cntrl}", " ")
                .strip();
    }
}
