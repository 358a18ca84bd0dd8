package dev.sluice.core.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.core.problem.Problem;
import java.util.Base64;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The {@code limit} and {@code cursor} of a list. Controllers take it as a parameter, select {@link #fetchSize()} rows
 * beyond {@link #after()}, and pass them to {@link #page}.
 *
 * @param after the sort key of the last item of the previous page
 */
public record PageRequest(int limit, @Nullable String after) {
    public static final int DEFAULT_LIMIT = 100;
    public static final int MAX_LIMIT = 1000;

    public static PageRequest parse(@Nullable String limit, @Nullable String cursor) {
        int size = limit == null ? DEFAULT_LIMIT : limit.matches("\\d{1,4}") ? Integer.parseInt(limit) : 0;
        if (size < 1 || size > MAX_LIMIT) {
            throw Problem.invalid("limit", Problem.quote(limit) + " is not a number from 1 to " + MAX_LIMIT + ".");
        }
        if (cursor == null || cursor.isEmpty()) {
            return new PageRequest(size, null);
        }
        return new PageRequest(
                size, decode(cursor, text -> new String(Base64.getUrlDecoder().decode(text), UTF_8)));
    }

    /** One more than the limit, which shows whether another page follows. */
    public int fetchSize() {
        return limit + 1;
    }

    public String afterText() {
        return after == null ? "" : after;
    }

    public long afterLong(long start) {
        return after(Long::valueOf).orElse(start);
    }

    /** Reads the sort key. Whatever {@code parser} throws becomes a 400. */
    public <K> Optional<K> after(Function<String, K> parser) {
        return Optional.ofNullable(after).map(text -> decode(text, parser));
    }

    public <T> Page<T> page(List<T> rows, Function<? super T, Object> sortKey) {
        if (rows.size() <= limit) {
            return Page.of(rows);
        }
        return new Page<>(List.copyOf(rows.subList(0, limit)), cursor(sortKey.apply(rows.get(limit - 1))));
    }

    /** The cursor that follows a sort key, for a list that ends a page before its limit. */
    public static String cursor(Object sortKey) {
        return Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(sortKey.toString().getBytes(UTF_8));
    }

    /** Pages a list that is already in memory, in the order of a unique key. */
    public <T> Page<T> slice(Collection<T> all, Function<T, String> sortKey) {
        List<T> rows = all.stream()
                .filter(item -> after == null || sortKey.apply(item).compareTo(after) > 0)
                .sorted(Comparator.comparing(sortKey))
                .limit(fetchSize())
                .toList();
        return page(rows, sortKey::apply);
    }

    private static <K> K decode(String text, Function<String, K> parser) {
        try {
            return parser.apply(text);
        } catch (RuntimeException e) {
            throw Problem.invalid("cursor", "is not a cursor of this list. Pass the next field of the previous page.");
        }
    }
}
