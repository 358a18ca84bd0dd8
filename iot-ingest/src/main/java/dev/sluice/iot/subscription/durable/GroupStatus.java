package dev.sluice.iot.subscription.durable;

import dev.sluice.iot.pipeline.ingest.Lua;
import dev.sluice.iot.subscription.GroupSettings;
import java.time.Duration;
import java.util.List;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A consumer group's settings and figures.
 *
 * @param backlog values not yet delivered
 * @param pending deliveries not yet acknowledged
 * @param oldestAgeMs how long the oldest of either has been in the stream
 * @param deadLetters deliveries that were given up on
 * @param dropped values lost since the group was made
 */
record GroupStatus(
        String tenant,
        String subscription,
        String name,
        GroupSettings.StartFrom startFrom,
        Duration ackTimeout,
        int maxDeliveries,
        long backlog,
        long pending,
        long oldestAgeMs,
        long deadLetters,
        long dropped,
        @Nullable Gap lastGap,
        List<ConsumerStatus> consumers) {

    record ConsumerStatus(String name, long pending, long idleMs) {

        /** A consumer is listed once for the subscription's stream and once for replayed dead letters. */
        private ConsumerStatus plus(ConsumerStatus other) {
            return new ConsumerStatus(name, pending + other.pending, Math.min(idleMs, other.idleMs));
        }
    }

    static GroupStatus of(Group group, Lua.Row row) {
        var consumers = new TreeMap<String, ConsumerStatus>();
        for (Lua.Row consumer : row.rows(6)) {
            consumers.merge(
                    consumer.text(0),
                    new ConsumerStatus(consumer.text(0), consumer.number(1), consumer.number(2)),
                    ConsumerStatus::plus);
        }
        GroupSettings settings = group.settings();
        return new GroupStatus(
                group.subscription().tenant().name(),
                group.subscription().name(),
                settings.name(),
                settings.startFrom(),
                settings.ackTimeout(),
                settings.maxDeliveries(),
                row.number(0),
                row.number(1),
                row.number(2),
                row.number(3),
                row.number(4),
                Gap.of(row.row(5)),
                List.copyOf(consumers.values()));
    }
}
