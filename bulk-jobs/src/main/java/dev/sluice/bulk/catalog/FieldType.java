package dev.sluice.bulk.catalog;

import java.util.Set;

/**
 * What an item schema says of a top-level field, as far as reading a cell needs it.
 *
 * @param types JSON types; empty where it names none
 * @param listsWords whether it has an {@code enum} of texts that have no space around them, of which none is empty
 */
public record FieldType(Set<String> types, String format, boolean listsWords) {
    public static final FieldType UNTYPED = new FieldType(Set.of(), "", false);

    private static final Set<String> NEVER_BLANK =
            Set.of("date", "date-time", "time", "duration", "email", "idn-email", "uri", "uuid", "ipv4", "ipv6");

    public boolean isTyped() {
        return !equals(UNTYPED);
    }

    public boolean takesText() {
        return types.isEmpty() || types.contains("string");
    }

    public boolean takesNull() {
        return types.contains("null");
    }

    public boolean isNumber() {
        return types.contains("number") || types.contains("integer");
    }

    public boolean isDate() {
        return format.equals("date");
    }

    /** Whether its text is never blank and has no space around it. */
    public boolean refusesBlank() {
        return listsWords || NEVER_BLANK.contains(format);
    }
}
