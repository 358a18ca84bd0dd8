package dev.sluice.bulk.source;

import org.springframework.batch.infrastructure.item.ItemStreamReader;

/** Its last page says that it is the last, and may be empty. It fails with a {@link SourceFailure}. */
public interface PageReader extends ItemStreamReader<SourcePage>, AutoCloseable {
    @Override
    SourcePage read();

    @Override
    default void close() {}
}
