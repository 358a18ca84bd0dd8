package dev.sluice.core.problem;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers the faults of one input, so that they are reported together. */
public final class InputErrors {
    private final List<InputError> errors = new ArrayList<>();
    private final int limit;

    public InputErrors() {
        this(1000);
    }

    /** Stops reading, by throwing, at the fault that reaches {@code limit}. */
    public InputErrors(int limit) {
        this.limit = limit;
    }

    public void add(long line, @Nullable String field, String message) {
        add(InputError.at(line, field, message));
    }

    public void add(String field, String message) {
        add(InputError.of(field, message));
    }

    public void add(InputError error) {
        errors.add(error);
        if (errors.size() >= limit) {
            throwIfAny();
        }
    }

    public boolean isEmpty() {
        return errors.isEmpty();
    }

    public void throwIfAny() {
        if (!errors.isEmpty()) {
            throw Problem.invalid(errors);
        }
    }
}
