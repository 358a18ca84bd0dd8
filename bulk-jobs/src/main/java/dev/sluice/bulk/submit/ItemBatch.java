package dev.sluice.bulk.submit;

import dev.sluice.bulk.item.Chunk;
import dev.sluice.bulk.item.Outcome;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Chunks that are stored together, with the outcomes of the invalid rows among them. */
record ItemBatch(
        List<Chunk> chunks, List<Outcome> invalid, @Nullable String uniqueBy) {}
