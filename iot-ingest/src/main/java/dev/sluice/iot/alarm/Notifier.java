package dev.sluice.iot.alarm;

import dev.sluice.core.access.Tenant;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Hands messages to bulk actions, which this module doesn't know. It refuses with a {@code Problem}. */
public interface Notifier {
    /** How a message has fared. It can have an {@code error} before it has ended, as while its group is paused. */
    record Fate(boolean ended, @Nullable String error) {}

    /** Whether the action would take this item from the tenant. */
    void check(Tenant tenant, String action, Map<String, Object> item);

    /** Joins the caller's transaction, and returns the id of the task group, which has {@code title} as its name. */
    UUID submit(Tenant tenant, String sender, String title, String action, Map<String, Object> item);

    /** Empty if the group has been deleted. */
    Optional<Fate> fateOf(UUID taskGroupId);
}
