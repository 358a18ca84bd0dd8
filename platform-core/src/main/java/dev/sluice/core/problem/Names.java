package dev.sluice.core.problem;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The rule for names that appear in a path: tenants, actions, devices, subscriptions and the like. */
public final class Names {
    private static final Pattern NAME =
            Pattern.compile("[\\p{L}\\p{N}_]([\\p{L}\\p{M}\\p{N}._ -]{0,126}[\\p{L}\\p{M}\\p{N}._-])?");

    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private Names() {}

    /** Empty for text that is no UUID, and so names nothing. */
    public static Optional<UUID> uuid(String text) {
        return Optional.of(text).filter(UUID_TEXT.asMatchPredicate()).map(UUID::fromString);
    }

    /** Says what is wrong with a name, if anything is. */
    public static Optional<String> fault(@Nullable String name) {
        if (name == null) {
            return Optional.of("is required.");
        }
        return NAME.matcher(name).matches()
                ? Optional.empty()
                : Optional.of(
                        Problem.quote(name)
                                + " is not a valid name. Use up to 128 letters, digits, dots, dashes, underscores and inner spaces, starting with a letter or digit.");
    }

    public static String check(String field, @Nullable String name) {
        fault(name).ifPresent(message -> {
            throw Problem.invalid(field, message);
        });
        return requireNonNull(name);
    }
}
