package dev.sluice.core.problem;

import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One fault in an input. Lines count from 1. */
public record InputError(@Nullable Long line, @Nullable String field, String message) {
    public static InputError at(long line, @Nullable String field, String message) {
        return new InputError(line, field, message);
    }

    public static InputError of(String field, String message) {
        return new InputError(null, field, message);
    }

    /** Reads as {@code line 14, address: 40000 is below 40001}. */
    public String describe() {
        String place = Stream.of(line == null ? null : "line " + line, field)
                .filter(Objects::nonNull)
                .collect(Collectors.joining(", "));
        return place.isEmpty() ? message : place + ": " + message;
    }
}
