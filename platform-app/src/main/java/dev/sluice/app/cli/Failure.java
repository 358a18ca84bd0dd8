package dev.sluice.app.cli;

import dev.sluice.core.problem.InputError;
import java.util.List;

/** What ends a command, in words for its user. */
final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** That of the reply; 0 if none came, or none was asked for. */
    final int status;

    /** The reply's list of faults. */
    final transient List<InputError> errors;

    Failure(String message) {
        this(message, 0, List.of());
    }

    Failure(String message, int status, List<InputError> errors) {
        super(message);
        this.status = status;
        this.errors = errors;
    }
}
