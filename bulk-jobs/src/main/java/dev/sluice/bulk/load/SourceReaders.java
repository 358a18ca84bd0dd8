package dev.sluice.bulk.load;

import dev.sluice.bulk.BulkSettings;
import dev.sluice.bulk.SteadyClock;
import dev.sluice.bulk.action.ItemResult;
import dev.sluice.bulk.catalog.RegisteredSource;
import dev.sluice.bulk.catalog.Sources;
import dev.sluice.bulk.credentials.SignInException;
import dev.sluice.bulk.http.RedactedResults;
import dev.sluice.bulk.limit.Permits;
import dev.sluice.bulk.limit.Resources;
import dev.sluice.bulk.limit.SingleCalls;
import dev.sluice.bulk.source.PageReader;
import dev.sluice.bulk.source.SourceFailure;
import dev.sluice.bulk.source.SourcePage;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.problem.Problem;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.springframework.batch.infrastructure.item.ExecutionContext;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/** Opens a tenant's sources, within their limits and with their secrets kept out of errors. */
@Component
public class SourceReaders {
    private static final long PREVIEW_WAITS_MILLIS = 5000;
    private static final int PREVIEWS_AT_ONCE = 4;

    private final Sources sources;
    private final Permits permits;
    private final Resources resources;
    private final Duration longestPause;

    /** Each holds a thread, a page and perhaps a connection to the source's database. */
    private final Semaphore previews = new Semaphore(PREVIEWS_AT_ONCE);

    SourceReaders(Sources sources, Permits permits, Resources resources, BulkSettings settings) {
        this.sources = sources;
        this.permits = permits;
        this.resources = resources;
        this.longestPause = settings.retryAfterDeadline();
    }

    /** Throws a {@link Problem}. */
    public SourcePage firstPage(Tenant tenant, String name, JsonNode params) {
        RegisteredSource source = sources.require(tenant, name);
        if (!previews.tryAcquire()) {
            throw Problem.of(429, "source-busy", "Other previews are being read. Try again.")
                    .retryAfter(Duration.ofSeconds(1));
        }
        long until = SteadyClock.SYSTEM.millis() + PREVIEW_WAITS_MILLIS;
        try (PageReader reader = limited(source, tenant, params, () -> SteadyClock.SYSTEM.millis() > until)) {
            reader.open(new ExecutionContext());
            return reader.read();
        } catch (SourceFailure e) {
            throw Problem.of(422, "source-failed", "The source gave no page: " + e.getMessage() + ".");
        } finally {
            previews.release();
        }
    }

    /** A read fails as withdrawn if {@code givesUp} says so while it waits for the limits. */
    PageReader limited(RegisteredSource source, Tenant tenant, JsonNode params, BooleanSupplier givesUp) {
        // A limit or a pause that was just set on another node must hold for the first page too.
        resources.fresh();
        PageReader reader = explained(source, () -> source.reader(tenant, params));
        var calls = new SingleCalls(
                permits, resources, source.resourceKey(), tenant.id(), source.hasOwnCredentials(tenant.id()));
        return new PageReader() {
            @Override
            public void open(ExecutionContext context) {
                explained(source, () -> {
                    reader.open(context);
                    return context;
                });
            }

            @Override
            public SourcePage read() {
                try {
                    return calls.call(givesUp, () -> explained(source, reader::read))
                            .orElseThrow(() -> new SourceFailure(
                                    ItemResult.withdrawn().withError("its limits allow no request now")));
                } catch (SourceFailure e) {
                    calls.noteFailure(e.result(), longestPause);
                    throw e;
                }
            }

            @Override
            public void update(ExecutionContext context) {
                reader.update(context);
            }

            @Override
            public void close() {
                try (calls) {
                    reader.close();
                }
            }
        };
    }

    private static <T> T explained(RegisteredSource source, Supplier<T> work) {
        ItemResult failure;
        try {
            return work.get();
        } catch (SourceFailure e) {
            failure = e.result();
        } catch (SignInException e) {
            failure = e.result();
        } catch (CompletionException e) {
            if (!(e.getCause() instanceof SourceFailure cause)) {
                throw e;
            }
            failure = cause.result();
        }
        throw new SourceFailure(
                RedactedResults.of(List.of(failure), source.secrets().redactor())
                        .get(0));
    }
}
