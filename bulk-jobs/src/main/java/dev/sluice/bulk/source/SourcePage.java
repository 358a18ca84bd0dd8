package dev.sluice.bulk.source;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Items as JSON, which are stored together with the reader's position after them.
 *
 * @param next names that position, where the source could give one twice
 * @param byOffset whether acting on these could shift the items that are yet to be read
 */
public record SourcePage(
        List<String> items, boolean last, @Nullable String next, boolean byOffset) {
    private static final int MOST_CHARS = 1 << 20;
    public static final int MOST_ITEMS = 5000;

    /** Gathers a page of bounded size. */
    public static final class Filling {
        private final List<String> items = new ArrayList<>();
        private int chars;

        public void add(String item) {
            items.add(item);
            chars += item.length();
        }

        public boolean isFull() {
            return items.size() >= MOST_ITEMS || chars >= MOST_CHARS;
        }

        public SourcePage page(boolean last) {
            return new SourcePage(items, last, null, false);
        }
    }
}
