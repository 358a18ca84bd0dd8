package dev.sluice.core.page;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** {@code next} is the cursor of the following page, or null at the end. */
public record Page<T>(List<T> items, @Nullable String next) {
    public static <T> Page<T> of(List<T> all) {
        return new Page<>(all, null);
    }

    public <R> Page<R> map(Function<? super T, R> mapper) {
        return new Page<>(items.stream().map(mapper).toList(), next);
    }
}
