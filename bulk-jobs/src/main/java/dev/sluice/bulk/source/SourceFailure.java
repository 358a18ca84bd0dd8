package dev.sluice.bulk.source;

import dev.sluice.bulk.action.ItemResult;

/** A page could not be read. Its result says whether to wait, to try again or to give up. */
public final class SourceFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient ItemResult result;

    public SourceFailure(ItemResult result) {
        super(result.error(), null, false, false);
        this.result = result;
    }

    public static SourceFailure forGood(String error) {
        return new SourceFailure(ItemResult.failed("source", error));
    }

    public ItemResult result() {
        return result;
    }
}
