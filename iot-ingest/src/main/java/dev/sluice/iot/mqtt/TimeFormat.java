package dev.sluice.iot.mqtt;

import dev.sluice.core.wire.Times;
import dev.sluice.core.wire.WireNames;
import java.math.BigDecimal;
import java.util.OptionalLong;
import java.util.regex.Pattern;

/** How a payload gives its time. */
enum TimeFormat {
    ISO,
    EPOCH_S,
    EPOCH_MS;

    private static final Pattern NUMBER = Pattern.compile("\\d{1,15}(\\.\\d{1,20})?([eE]\\+?1?\\d)?");

    /** Milliseconds since the epoch; empty if the text is no such time. */
    OptionalLong parse(String text) {
        if (this != ISO) {
            return NUMBER.matcher(text).matches()
                    ? OptionalLong.of((long) new BigDecimal(text)
                            .movePointRight(this == EPOCH_S ? 3 : 0)
                            .doubleValue())
                    : OptionalLong.empty();
        }
        try {
            return OptionalLong.of(Times.parse(text).toEpochMilli());
        } catch (IllegalArgumentException e) {
            return OptionalLong.empty();
        }
    }

    @Override
    public String toString() {
        return WireNames.of(this);
    }
}
