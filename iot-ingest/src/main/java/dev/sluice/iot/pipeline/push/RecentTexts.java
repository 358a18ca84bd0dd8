package dev.sluice.iot.pipeline.push;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What some texts have meant. Records repeat their names and times, which then need no string, check or lookup. */
final class RecentTexts<T> {

    private static final int SLOTS = 512;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Known<T>(char[] text, T meaning) {}

    private final List<@Nullable Known<T>> slots = new ArrayList<>(Collections.nCopies(SLOTS, null));
    private @Nullable Known<T> last;

    @Nullable
    T find(char[] buffer, int from, int to) {
        if (!holds(last, buffer, from, to)) {
            Known<T> known = slots.get(slotOf(buffer, from, to));
            last = holds(known, buffer, from, to) ? known : null;
        }
        return last == null ? null : last.meaning();
    }

    T keep(char[] buffer, int from, int to, T meaning) {
        last = new Known<>(Arrays.copyOfRange(buffer, from, to), meaning);
        slots.set(slotOf(buffer, from, to), last);
        return meaning;
    }

    private static boolean holds(@Nullable Known<?> known, char[] buffer, int from, int to) {
        return known != null && Arrays.equals(known.text(), 0, known.text().length, buffer, from, to);
    }

    private static int slotOf(char[] buffer, int from, int to) {
        int hash = 0;
        for (int i = from; i < to; i++) {
            hash = 31 * hash + buffer[i];
        }
        return hash & (SLOTS - 1);
    }
}
