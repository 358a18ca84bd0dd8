package dev.sluice.bulk.source;

import dev.sluice.bulk.SteadyClock;
import dev.sluice.bulk.action.ItemResult;
import dev.sluice.bulk.action.ItemSource;
import dev.sluice.bulk.action.SourceRequest;
import dev.sluice.core.wire.WireFormat;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import org.springframework.batch.infrastructure.item.ExecutionContext;
import org.springframework.batch.infrastructure.item.ItemStreamReader;
import org.springframework.core.NestedExceptionUtils;
import tools.jackson.databind.json.JsonMapper;

/** Makes pages of what a plug-in's reader gives. */
public record PlugInSource(ItemSource plugIn) implements SourceType {
    private static final JsonMapper JSON = WireFormat.mapper();
    private static final String BEGUN = "sluice.begun";

    /** A slow reader's items needn't wait for a full page. */
    private static final long FILL_MILLIS = 500;

    @Override
    public List<String> params() {
        return plugIn.params();
    }

    @Override
    public PageReader reader(SourceRequest request) {
        return new Pages(guarded(() -> plugIn.reader(request)));
    }

    private static <T> T guarded(Callable<T> work) {
        try {
            return work.call();
        } catch (Exception | LinkageError e) {
            throw new SourceFailure(ItemResult.retryable(
                    "source", NestedExceptionUtils.getMostSpecificCause(e).toString()));
        }
    }

    private record Pages(ItemStreamReader<?> reader) implements PageReader {
        @Override
        public void open(ExecutionContext context) {
            if (context.containsKey(BEGUN) && context.size() == 1) {
                throw SourceFailure.forGood(
                        "the load was interrupted, and the source's reader saves no position, so going on would repeat items");
            }
            guarded(Executors.callable(() -> reader.open(context)));
        }

        @Override
        public SourcePage read() {
            return guarded(() -> {
                var filling = new SourcePage.Filling();
                long until = SteadyClock.SYSTEM.millis() + FILL_MILLIS;
                do {
                    Object item = reader.read();
                    if (item == null) {
                        return filling.page(true);
                    }
                    filling.add(JSON.writeValueAsString(item));
                } while (!filling.isFull() && SteadyClock.SYSTEM.millis() < until);
                return filling.page(false);
            });
        }

        @Override
        public void update(ExecutionContext context) {
            context.put(BEGUN, true);
            guarded(Executors.callable(() -> reader.update(context)));
        }

        @Override
        public void close() {
            reader.close();
        }
    }
}
