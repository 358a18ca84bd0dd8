package dev.sluice.bulk.submit;

import dev.sluice.bulk.SteadyClock;
import dev.sluice.bulk.action.ItemResult;
import dev.sluice.bulk.item.Chunk;
import dev.sluice.bulk.item.Chunker;
import dev.sluice.bulk.item.Outcome;
import dev.sluice.bulk.read.ItemSink;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Passes an upload's items on in batches of chunks: when enough has gathered, or often enough to show life. */
final class ItemSpooler implements ItemSink {

    private static final int BATCH_CHARS = 256 * 1024;

    private final Chunker chunker;
    private final @Nullable String uniqueBy;
    private final Consumer<ItemBatch> store;
    private final List<Outcome> invalid = new ArrayList<>();
    private final List<Chunk> batch = new ArrayList<>();
    private int chars;
    private long storedAt = SteadyClock.SYSTEM.millis();

    ItemSpooler(int batchSize, @Nullable String uniqueBy, Consumer<ItemBatch> store) {
        this.uniqueBy = uniqueBy;
        this.store = store;
        this.chunker = new Chunker(batchSize, chunk -> {
            batch.add(chunk);
            chars += chunk.items().length();
        });
    }

    @Override
    public void add(long line, String json, @Nullable String fault) {
        if (fault != null) {
            invalid.add(Outcome.ended(chunker.total(), ItemResult.failed("invalid", fault), 0));
            chars += fault.length();
        }
        chunker.add(line, json);
        if (chars >= BATCH_CHARS || SteadyClock.SYSTEM.millis() - storedAt > Uploads.SILENCE.toMillis() / 6) {
            store.accept(take());
            chars = 0;
            storedAt = SteadyClock.SYSTEM.millis();
        }
    }

    /** What has not been stored. */
    ItemBatch rest() {
        chunker.flush();
        return take();
    }

    /** An outcome waits for its chunk, since it is by their chunks that outcomes are deleted. */
    private ItemBatch take() {
        int end = batch.isEmpty() ? 0 : batch.get(batch.size() - 1).endIndex();
        ItemBatch taken = new ItemBatch(
                List.copyOf(batch),
                invalid.stream().filter(outcome -> outcome.index() < end).toList(),
                uniqueBy);
        invalid.subList(0, taken.invalid().size()).clear();
        batch.clear();
        return taken;
    }
}
