package dev.sluice.core.page;

import dev.sluice.core.problem.Problem;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finds text in any letter case. SQL's {@code lower} can't: in a database of the C locale it knows only ASCII. */
public final class SearchText {

    private static final int MAX_CHARS = 1000;

    private SearchText() {}

    /** A pattern for PostgreSQL's {@code ~} that matches wherever the text occurs. */
    public static String pattern(String text) {
        if (text.length() > MAX_CHARS) {
            throw Problem.invalid("q", "must be up to " + MAX_CHARS + " characters.");
        }
        return text.codePoints().mapToObj(SearchText::anyCase).collect(Collectors.joining());
    }

    private static String anyCase(int character) {
        int upper = Character.toUpperCase(character);
        return IntStream.of(character, upper, Character.toLowerCase(upper), Character.toTitleCase(character))
                .distinct()
                .mapToObj("\\U%08x"::formatted)
                .collect(Collectors.joining("", "[", "]"));
    }
}
