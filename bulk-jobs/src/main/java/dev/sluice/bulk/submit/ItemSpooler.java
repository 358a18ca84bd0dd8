package dev.sluice.bulk.submit;

import dev.sluice.bulk.SteadyClock;
import dev.sluice.bulk.item.Chunk;
import dev.sluice.bulk.item.Chunker;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Passes an upload's items on in batches of chunks: when enough has gathered, or often enough to show life. */
final class ItemSpooler implements Consumer<String> {

    private static final int BATCH_CHARS = 256 * 1024;

    private final Chunker chunker;
    private final Consumer<List<Chunk>> store;
    private final List<Chunk> batch = new ArrayList<>();
    private int chars;
    private long storedAt = SteadyClock.SYSTEM.millis();

    ItemSpooler(int batchSize, Consumer<List<Chunk>> store) {
        this.store = store;
        this.chunker = new Chunker(batchSize, chunk -> {
            batch.add(chunk);
            chars += chunk.items().length();
        });
    }

    @Override
    public void accept(String json) {
        chunker.add(json);
        if (chars >= BATCH_CHARS || SteadyClock.SYSTEM.millis() - storedAt > Uploads.SILENCE.toMillis() / 6) {
            store.accept(batch);
            batch.clear();
            chars = 0;
            storedAt = SteadyClock.SYSTEM.millis();
        }
    }

    int total() {
        return chunker.total();
    }

    /** What has not been stored. */
    List<Chunk> rest() {
        chunker.flush();
        return batch;
    }
}
