package dev.sluice.bulk.catalog;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.core.wire.Durations;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** An action's own back-off. What is left out comes from the settings. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Retry(@Nullable Duration firstDelay, @Nullable Duration maxDelay) {
    public static final Retry USUAL = new Retry(null, null);

    Retry checked() {
        Duration least = Duration.ofMillis(1);
        if (firstDelay != null) {
            Durations.within("retry.firstDelay", firstDelay, least, Duration.ofDays(1));
        }
        if (maxDelay != null) {
            Durations.within("retry.maxDelay", maxDelay, requireNonNullElse(firstDelay, least), Duration.ofDays(1));
        }
        return this;
    }
}
