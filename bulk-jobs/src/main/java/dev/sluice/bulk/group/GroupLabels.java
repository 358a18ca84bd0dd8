package dev.sluice.bulk.group;

import dev.sluice.core.problem.Problem;
import org.jspecify.annotations.Nullable;

/** The rule for short free text in a request: a group's name, a search, an idempotency key. */
public final class GroupLabels {

    private static final int MAX_CHARS = 255;

    private GroupLabels() {}

    /** Blank counts as absent. */
    public static @Nullable String check(String field, @Nullable String text) {
        if (text == null || text.isBlank()) {
            return null;
        }
        if (text.length() > MAX_CHARS || text.chars().anyMatch(Character::isISOControl)) {
            throw Problem.invalid(field, "must be up to " + MAX_CHARS + " characters, with no control characters.");
        }
        return text;
    }
}
