package dev.sluice.bulk.action;

import dev.sluice.core.access.Scope;
import dev.sluice.core.access.Tenant;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import tools.jackson.databind.JsonNode;

/**
 * Does the work for the items of a task group. Declare one as a bean to add an action type.
 *
 * <p>Delivery is at least once: after a crash an item may arrive again, with the same {@link Item#id()}. One instance
 * is called from many threads.
 */
public interface BulkAction {

    /** The name an admin gives as {@code type} when registering an action. */
    String type();

    /**
     * Attempts the call's items, and answers with one result for each, in their order.
     *
     * <p>The worker is free again when this method returns, so work that mostly waits should return a stage that
     * completes later. An exception, thrown or in the stage, counts as a retryable failure of every item.
     */
    CompletionStage<List<ItemResult>> perform(ActionCall call);

    /**
     * Says what is wrong with an item that is being uploaded. Any problem refuses the whole upload. A CSV row arrives
     * as an object of strings, except for the fields that the action's {@code itemSchema} types.
     */
    default List<ItemProblem> check(Tenant tenant, JsonNode item) {
        return List.of();
    }

    /** Whether every tenant may use this type, under its own name, without an admin registering it. */
    default boolean builtIn() {
        return false;
    }

    /** Scopes that a key needs besides {@code submit} to submit, resume or retry a group. */
    default Set<Scope> requiredScopes() {
        return Set.of();
    }

    /** How long a call may take, unless the registration says otherwise. A call still running is interrupted. */
    default Duration timeout() {
        return Duration.ofSeconds(30);
    }

    /** How often an item is attempted, unless the registration says otherwise. */
    default int maxAttempts() {
        return 5;
    }

    /** The most items in one call, unless the registration says otherwise. */
    default int batchSize() {
        return 1;
    }

    /** Where the action keeps items that it has taken and not yet carried out, if a pause or a cancel must stop them. */
    default Optional<OwnQueue> ownQueue() {
        return Optional.empty();
    }

    /** Text fields that the action reads as numbers where it can. In a CSV file, one such as 1.250 must be beyond doubt. */
    default Set<String> numericFields() {
        return Set.of();
    }
}
