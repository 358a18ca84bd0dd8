package dev.sluice.bulk.template;

import static java.util.Objects.requireNonNull;

import dev.sluice.bulk.action.ItemProblem;
import dev.sluice.bulk.action.ItemResult;
import dev.sluice.core.problem.InputError;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An item lacks what a template needs, or holds text that can't go where the template puts it. */
public final class UnusableItemException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final @Nullable String field;
    private final String fault;

    public UnusableItemException(@Nullable String field, String fault) {
        super(new InputError(null, field, fault).describe(), null, false, false);
        this.field = field;
        this.fault = fault;
    }

    /** What {@code filling} finds wrong with its item. */
    public static List<ItemProblem> problemsOf(Runnable filling) {
        try {
            filling.run();
            return List.of();
        } catch (UnusableItemException e) {
            return List.of(new ItemProblem(e.field, e.fault));
        }
    }

    /** For an item that was uploaded before the template was edited. */
    public ItemResult asResult() {
        return ItemResult.failed("invalid", requireNonNull(getMessage()));
    }
}
