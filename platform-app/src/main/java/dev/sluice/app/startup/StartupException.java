package dev.sluice.app.startup;

/** A reason not to start, in one line that says how to mend it. */
final class StartupException extends RuntimeException {
    private static final long serialVersionUID = 1;

    StartupException(String message) {
        super(message);
    }
}
