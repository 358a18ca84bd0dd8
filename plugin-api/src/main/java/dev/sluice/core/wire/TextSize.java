package dev.sluice.core.wire;

import org.jspecify.annotations.Nullable;

public final class TextSize {
    private TextSize() {}

    /** What a text takes beyond its headers. The JVM keeps Latin-1 at a byte for each character. */
    public static int bytesOf(@Nullable Object value) {
        if (!(value instanceof String text)) {
            return 0;
        }
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > 0xFF) {
                return 2 * text.length();
            }
        }
        return text.length();
    }
}
