package dev.sluice.bulk.item;

import tools.jackson.databind.JsonNode;

/** Finds the field of an item that an admin names as {@code address.city} or {@code phones.0}. */
public final class ItemFields {
    private ItemFields() {}

    /** A field that has the whole name goes first, since a column's name may hold dots. */
    public static JsonNode find(JsonNode item, String name) {
        JsonNode whole = child(item, name);
        int dot = name.indexOf('.');
        if (!whole.isMissingNode() || dot < 0) {
            return whole;
        }
        return find(child(item, name.substring(0, dot)), name.substring(dot + 1));
    }

    /** Which record an item belongs to under {@code orderBy}. The number 7 and the text "7" are one record. */
    public static String recordOf(JsonNode item, String orderBy) {
        return find(item, orderBy).asString("");
    }

    private static JsonNode child(JsonNode parent, String name) {
        return parent.isArray() && name.matches("\\d{1,9}") ? parent.path(Integer.parseInt(name)) : parent.path(name);
    }
}
