package dev.sluice.bulk.submit;

import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.Durations;
import dev.sluice.core.wire.Hours;
import dev.sluice.core.wire.Times;
import io.swagger.v3.oas.annotations.Parameter;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The query parameters that say when, and how often, a group's items may be sent. */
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
        String uniqueBy) {

    public static final Terms NONE = new Terms(null, null, null, null, null);

    /** Throws a {@link Problem} that names the parameter at fault. */
    Terms checked() {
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
                uniqueBy);
    }

    boolean opens() {
        return Boolean.TRUE.equals(open);
    }

    /** Empty if none is given. It is stored in fingerprints, so it must not change. */
    String asText() {
        boolean none = !opens() && window == null && expireAfter == null && uniqueBy == null;
        return none
                ? ""
                : "terms " + opens() + "\n" + window + "\n" + timeZone + "\n" + expireAfter + "\n" + uniqueBy + "\n";
    }
}
