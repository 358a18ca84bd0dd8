package dev.sluice.iot.alarm;

import dev.sluice.core.access.Tenant;
import java.util.Map;

/** Hands messages to bulk actions, which this module doesn't know. Both methods refuse with a {@code Problem}. */
public interface Notifier {
    /** Whether the action would take this item from the tenant. */
    void check(Tenant tenant, String action, Map<String, Object> item);

    /** Joins the caller's transaction. */
    void submit(Tenant tenant, String rule, String action, Map<String, Object> item);
}
