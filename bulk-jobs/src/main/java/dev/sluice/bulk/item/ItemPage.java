package dev.sluice.bulk.item;

import java.util.List;
import java.util.Map;

/** A few chunks in order of index, with the outcomes that their items have. */
public record ItemPage(List<Chunk> chunks, Map<Integer, Outcome> outcomes) {

    public boolean isEmpty() {
        return chunks.isEmpty();
    }

    /** Where the next page starts. Only for a page that isn't empty. */
    public int endIndex() {
        return chunks.get(chunks.size() - 1).endIndex();
    }
}
