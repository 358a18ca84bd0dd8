package dev.sluice.iot.value;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A value as clients see it. A device that another tenant shares is named {@code <owner>:<name>}. */
public record Value(
        String device,
        String point,
        @Nullable Object value,
        Instant at,
        Quality quality,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String reason) {

    public static Value of(String device, String point, Sample sample) {
        return new Value(
                device, point, sample.value(), Instant.ofEpochMilli(sample.at()), sample.quality(), sample.reason());
    }
}
