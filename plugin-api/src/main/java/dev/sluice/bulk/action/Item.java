package dev.sluice.bulk.action;

import tools.jackson.databind.JsonNode;

/** One line of an upload. Sluice implements this, and may add methods. */
public interface Item {

    /** The item's own for ever, in every attempt and round. Use it to recognise a repeat. */
    String id();

    /** Its place in the upload, from 0. */
    int index();

    /** The item as compact JSON text. */
    String json();

    /** The item, parsed anew on each call. */
    JsonNode value();
}
