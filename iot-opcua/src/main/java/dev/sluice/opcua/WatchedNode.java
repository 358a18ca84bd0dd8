package dev.sluice.opcua;

import dev.sluice.iot.device.Point;
import dev.sluice.iot.value.Reading;
import java.util.Optional;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.jspecify.annotations.Nullable;

/** One point on one connection. It reports changes, and says again now and then what still holds. */
final class WatchedNode {

    final Point point;

    /** Null if the server lacks its namespace. */
    final @Nullable NodeId node;

    /** Otherwise it is polled. */
    volatile boolean subscribed;

    private final ServerClock clock;
    private @Nullable DataValue last;
    private long lastAt;

    /** Its readings come after {@code since}, or the bad ones of an outage would hide them. */
    WatchedNode(Point point, @Nullable NodeId node, ServerClock clock, long since) {
        this.point = point;
        this.node = node;
        this.clock = clock;
        this.lastAt = since;
    }

    synchronized Optional<Reading> takeIfChanged(DataValue value, long now) {
        boolean same = last != null
                && last.value().equals(value.value())
                && last.statusCode().equals(value.statusCode());
        return same ? Optional.empty() : Optional.of(report(value, clock.timeOf(value, lastAt, now)));
    }

    synchronized Optional<Reading> restateAfter(long heartbeat, long now) {
        return last == null || now - lastAt < heartbeat ? Optional.empty() : Optional.of(report(last, now));
    }

    private Reading report(DataValue value, long at) {
        last = value;
        lastAt = at;
        return NodeValues.reading(point, value, at);
    }
}
