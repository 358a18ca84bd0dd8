package dev.sluice.iot.device.catalog;

/** Text in which {@code *} matches any text. It never backtracks, so no pattern can stall the router. */
public final class Glob {

    private final String[] parts;

    public Glob(String pattern) {
        parts = pattern.split("\\*", -1);
    }

    public boolean matches(String text) {
        if (parts.length == 1) {
            return text.equals(parts[0]);
        }
        if (!text.startsWith(parts[0])) {
            return false;
        }
        int position = parts[0].length();
        for (int i = 1; i < parts.length - 1; i++) {
            int found = text.indexOf(parts[i], position);
            if (found < 0) {
                return false;
            }
            position = found + parts[i].length();
        }
        String last = parts[parts.length - 1];
        return text.length() - position >= last.length() && text.endsWith(last);
    }

    /** What every matching text starts with. */
    String prefix() {
        return parts[0];
    }
}
