package dev.sluice.core.problem;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A refusal, with a stable type and a detail that names the cause. */
public final class Problem extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;
    private final String type;
    private final transient List<InputError> errors;
    private final @Nullable Duration retryAfter;

    private Problem(int status, String type, String detail, List<InputError> errors, @Nullable Duration retryAfter) {
        super(detail);
        this.status = status;
        this.type = type;
        this.errors = List.copyOf(errors);
        this.retryAfter = retryAfter;
    }

    /** {@code type} is a lower-kebab word that clients may rely on. */
    public static Problem of(int status, String type, String detail) {
        return new Problem(status, type, detail, List.of(), null);
    }

    public static Problem notFound(String kind, Object name) {
        return of(404, "not-found", "There is no " + kind + " " + quote(name) + ".");
    }

    public static Problem conflict(String detail) {
        return of(409, "conflict", detail);
    }

    public static Problem tooLarge(String detail) {
        return of(413, "too-large", detail);
    }

    public static Problem unavailable(String detail) {
        return of(503, "unavailable", detail).retryAfter(Duration.ofSeconds(2));
    }

    public static Problem invalid(String field, String message) {
        return invalid(List.of(InputError.of(field, message)));
    }

    public static Problem invalid(long line, @Nullable String field, String message) {
        return invalid(List.of(InputError.at(line, field, message)));
    }

    public static Problem invalid(List<InputError> errors) {
        String more = errors.size() > 1 ? " (and " + (errors.size() - 1) + " more)" : "";
        return new Problem(400, "invalid-input", errors.get(0).describe() + more, errors, null);
    }

    /** {@code errors} are the first faults of so many rows. */
    public static Problem invalidRows(List<InputError> errors, int rows) {
        return rows == 1
                ? invalid(errors)
                : new Problem(
                        400,
                        "invalid-input",
                        errors.get(0).describe() + " (" + rows + " rows are invalid)",
                        errors,
                        null);
    }

    /** Quotes a user's value for a message, cut short where it is long. */
    public static String quote(@Nullable Object value) {
        return '"' + shorten(String.valueOf(value)) + '"';
    }

    /** Up to 80 characters, and an ellipsis for any others. */
    public static String shorten(String text) {
        boolean fits = text.codePointCount(0, text.length()) <= 80;
        return fits ? text : text.substring(0, text.offsetByCodePoints(0, 80)) + "…";
    }

    public Problem retryAfter(Duration wait) {
        return new Problem(status, type, detail(), errors, wait);
    }

    public Optional<Duration> retryAfter() {
        return Optional.ofNullable(retryAfter);
    }

    public int status() {
        return status;
    }

    public String type() {
        return type;
    }

    public String detail() {
        return requireNonNull(getMessage());
    }

    public List<InputError> errors() {
        return errors;
    }
}
