package dev.sluice.iot.expression;

/** These values give no result, for the reason in the message. It has no stack trace, since it is an answer. */
public final class NoResult extends RuntimeException {
    private static final long serialVersionUID = 1;

    public NoResult(String reason) {
        super(reason, null, false, false);
    }

    public String reason() {
        return String.valueOf(getMessage());
    }
}
