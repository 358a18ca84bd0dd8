package dev.sluice.bulk.submit;

import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.Durations;
import dev.sluice.core.wire.Hours;
import dev.sluice.core.wire.Times;
import io.swagger.v3.oas.annotations.Parameter;
import java.time.Duration;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The query parameters that say where a group's items come from, and when and how often they may be sent. */
public record Terms(
        @Parameter(description = "true makes a group that takes more items until it is closed, and may start with none")
        @Nullable
        Boolean open,

        @Parameter(description = "The hours in which calls may start, such as Mon-Fri 08:00-18:00, Sat 09:00-12:00")
        @Nullable
        String window,

        @Parameter(description = "Whose clock the window follows, such as Europe/Berlin") @Nullable
        String timeZone,

        @Parameter(description = "How long after its start the items that have not succeeded fail as expired") @Nullable
        Duration expireAfter,

        @Parameter(description = "A field of the items. Those that repeat an earlier item's value fail as duplicate")
        @Nullable
        String uniqueBy,

        @Parameter(description = "The source that gives the items. The body is then a JSON object of its parameters")
        @Nullable
        String source,

        @Parameter(description = "The id of a group whose succeeded items this one takes, once that has completed")
        @Nullable
        UUID after) {

    public static final Terms NONE = ofSource(null);

    public static Terms ofSource(@Nullable String source) {
        return new Terms(null, null, null, null, null, source, null);
    }

    /** Throws a {@link Problem} that names the parameter at fault. */
    Terms checked() {
        if (Stream.of(Boolean.TRUE.equals(open), source != null, after != null)
                        .filter(given -> given)
                        .count()
                > 1) {
            throw Problem.invalid("source", "and after and open each say where the items come from. Give one of them.");
        }
        if ((window == null) != (timeZone == null)) {
            throw Problem.invalid(
                    "timeZone",
                    window == null
                            ? "is for a window, and there is none."
                            : "is required with a window, such as Europe/Berlin.");
        }
        if (uniqueBy != null && !uniqueBy.matches("[^{}\\p{Cc}]{1,200}")) {
            throw Problem.invalid(
                    "uniqueBy", "must name a field of the item, such as email or contact.id, without braces.");
        }
        Hours hours = window == null ? null : new Hours("window", window, Times.zone(timeZone));
        return new Terms(
                open,
                window,
                hours == null ? null : hours.zone().getId(),
                expireAfter == null
                        ? null
                        : Durations.within("expireAfter", expireAfter, Duration.ofSeconds(1), Duration.ofDays(365)),
                uniqueBy,
                source,
                after);
    }

    boolean opens() {
        return Boolean.TRUE.equals(open) || loads();
    }

    boolean loads() {
        return source != null || after != null;
    }

    /** Empty if none is given. It is stored in fingerprints, so it must not change. */
    String asText() {
        boolean none = !opens() && window == null && expireAfter == null && uniqueBy == null;
        return none
                ? ""
                : "terms " + opens() + "\n" + window + "\n" + timeZone + "\n" + expireAfter + "\n" + uniqueBy + "\n"
                        + source + "\n" + after + "\n";
    }
}
