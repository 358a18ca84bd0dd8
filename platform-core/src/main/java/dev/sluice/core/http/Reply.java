package dev.sluice.core.http;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hc.client5.http.utils.DateUtils;
import org.jspecify.annotations.Nullable;

/** What a target answered, with its body decoded as its headers say. */
public record Reply(
        int status, String body, Extent extent, @Nullable String retryAfterHeader) {

    /** How much of what was sent {@code body} holds. */
    public enum Extent {
        WHOLE,
        /** The body went on past the cap. */
        TRUNCATED,
        /** The body is not in the encoding that its headers name, or Sluice lacks that encoding. */
        UNDECODABLE
    }

    private static final Pattern SECONDS = Pattern.compile("\\d+(\\.\\d+)?");

    public boolean isSuccess() {
        return status / 100 == 2;
    }

    /** The wait that Retry-After asks for, as a date or in seconds, which are rounded up. */
    public Optional<Duration> retryAfter(Instant now) {
        if (retryAfterHeader == null) {
            return Optional.empty();
        }
        if (SECONDS.matcher(retryAfterHeader).matches()) {
            // The cast caps an absurd wait at 68 years.
            return Optional.of(Duration.ofSeconds((int) Math.ceil(Double.parseDouble(retryAfterHeader))));
        }
        return Optional.ofNullable(DateUtils.parseStandardDate(retryAfterHeader))
                .map(date -> date.isAfter(now) ? Duration.between(now, date) : Duration.ZERO);
    }
}
