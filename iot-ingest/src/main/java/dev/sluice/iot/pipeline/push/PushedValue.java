package dev.sluice.iot.pipeline.push;

import dev.sluice.core.wire.TextSize;
import dev.sluice.iot.value.Quality;
import org.jspecify.annotations.Nullable;

/** One record of a push, with the line that it came from. */
record PushedValue(
        long line,
        String device,
        String point,
        @Nullable Object value,
        @Nullable Long at,
        Quality quality,
        @Nullable String reason) {
    int textBytes() {
        return TextSize.bytesOf(value) + TextSize.bytesOf(reason);
    }
}
