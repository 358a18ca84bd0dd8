package dev.sluice.core.http;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.apache.hc.client5.http.utils.DateUtils;
import org.jspecify.annotations.Nullable;

/** What a target answered. {@code truncated} says that the body went on past the cap. */
public record Reply(
        int status,
        String body,
        boolean truncated,
        @Nullable String retryAfterHeader) {
    public boolean isSuccess() {
        return status / 100 == 2;
    }

    /** The wait that Retry-After asks for, in seconds or as a date. */
    public Optional<Duration> retryAfter(Instant now) {
        if (retryAfterHeader == null) {
            return Optional.empty();
        }
        if (retryAfterHeader.matches("\\d{1,9}")) {
            return Optional.of(Duration.ofSeconds(Long.parseLong(retryAfterHeader)));
        }
        return Optional.ofNullable(DateUtils.parseStandardDate(retryAfterHeader))
                .map(date -> date.isAfter(now) ? Duration.between(now, date) : Duration.ZERO);
    }
}
