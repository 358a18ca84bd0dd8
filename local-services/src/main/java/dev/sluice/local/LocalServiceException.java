package dev.sluice.local;

/** A server could not be started. The message is one line that a user can act on. */
public final class LocalServiceException extends RuntimeException {
    private static final long serialVersionUID = 1;

    LocalServiceException(String message) {
        super(message);
    }

    LocalServiceException(String message, Exception cause) {
        super(message + ": " + cause, cause);
    }
}
