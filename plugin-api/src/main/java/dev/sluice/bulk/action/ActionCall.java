package dev.sluice.bulk.action;

import dev.sluice.core.access.Tenant;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import tools.jackson.databind.JsonNode;

/** One attempt at one item, or at a batch of them. Sluice implements this, and may add methods. */
public interface ActionCall {

    /** The same on every attempt: the item's id or, when {@link #batched()}, an id for its range and round. */
    String id();

    /** The name under which the action was registered. */
    String action();

    /** The {@code settings} object of the registration; empty when it has none. */
    JsonNode settings();

    /** The {@code secrets} of the registration. Sluice takes their values out of errors and responses. */
    default Map<String, String> secrets() {
        return Map.of();
    }

    /**
     * The tenant's credentials or else the shared ones: their fields and their {@code values} by name, and under OAuth2 a current
     * {@code accessToken}. Where they are missing it throws, and the group pauses if the action lets that through.
     */
    default Map<String, String> credentials() {
        return Map.of();
    }

    /** The W3C {@code traceparent} header to pass on: the submission's, or this call's own where traces are exported. */
    default Optional<String> traceparent() {
        return Optional.empty();
    }

    Tenant tenant();

    UUID taskGroupId();

    /** Starts at 1, and rises with each retry-failed. */
    int round();

    /** Starts at 1 in each round. */
    int attempt();

    /** When this round of the group first ran. Attempts, pauses and takeovers leave it unchanged. */
    Instant startedAt();

    /** When the group was accepted. */
    default Instant acceptedAt() {
        return startedAt();
    }

    /** When the group was first meant to run: as it was accepted, at its {@code startAt}, or at its schedule's time. */
    default Instant dueAt() {
        return acceptedAt();
    }

    /** Who submitted the group, as the audit log names them. */
    String submittedBy();

    /** How long this call may take. */
    Duration timeout();

    /** Whether the group has a batch size above 1. Even then a call may hold a single item. */
    boolean batched();

    /** Never empty, and in order of index. */
    List<Item> items();
}
