package dev.sluice.bulk.read;

import org.jspecify.annotations.Nullable;

/** Takes the items of an upload in order, each as one line of JSON. */
public interface ItemSink {
    /** {@code fault} is null except for an invalid row that is kept as a failed item. */
    void add(long line, String json, @Nullable String fault);
}
