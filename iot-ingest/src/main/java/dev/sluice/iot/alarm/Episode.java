package dev.sluice.iot.alarm;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/** An alarm as the values give it. It is active while {@code clearedAt} is null. */
record Episode(
        long raisedAt, @Nullable Long clearedAt, @Nullable Object value) {

    boolean isActive() {
        return clearedAt == null;
    }

    boolean overlaps(Episode other) {
        return raisedAt <= other.end() && other.raisedAt <= end();
    }

    long end() {
        return requireNonNullElse(clearedAt, Long.MAX_VALUE);
    }
}
