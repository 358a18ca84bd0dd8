package dev.sluice.bulk.credentials;

import dev.sluice.bulk.action.ItemResult;

/** A call can't be made, for want of credentials or of a token. */
public final class SignInException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient ItemResult result;

    SignInException(ItemResult result) {
        super(result.errorCode(), null, false, false);
        this.result = result;
    }

    /** What each item of the call comes to. */
    public ItemResult result() {
        return result;
    }
}
