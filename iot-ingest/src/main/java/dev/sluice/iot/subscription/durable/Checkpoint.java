package dev.sluice.iot.subscription.durable;

import dev.sluice.iot.subscription.SubscriptionId;
import java.util.List;

/**
 * A subscription's last checkpoint, and its settings at this moment.
 *
 * @param head see checkpoint.lua
 * @param states each group's position, pending deliveries and ledger, as JSON
 * @param streamStart the offset at which the stream began
 */
record Checkpoint(
        SubscriptionId id, long maxBacklog, List<String> groups, String head, String states, long streamStart) {

    static final String FIRST_HEAD = """
            {"sequence": 0, "last": "0-0", "values": 0, "cursors": {}, "settled": {}}""";
}
