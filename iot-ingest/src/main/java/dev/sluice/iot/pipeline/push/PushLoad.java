package dev.sluice.iot.pipeline.push;

import dev.sluice.iot.subscription.Subscription;
import dev.sluice.iot.subscription.SubscriptionId;
import dev.sluice.iot.value.ReadingColumns;
import dev.sluice.iot.value.ValueBatch;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** The work that a push makes for the router, which copies each value to every durable subscription that covers it. */
final class PushLoad {
    /** About what the router does in 50 ms. */
    private static final int COPIES_IN_A_SLICE = 30_000;

    /** Each subscription that a slice reaches costs a call to Redis. */
    private static final int STREAMS_IN_A_SLICE = 100;

    /** A text counts as one more copy for each so many bytes. */
    private static final int BYTES_IN_A_COPY = 128;

    private final List<Subscription> durable;

    private final Function<String, Map<String, String>> labels;

    PushLoad(List<Subscription> durable, Function<String, Map<String, String>> labels) {
        this.labels = labels;
        this.durable = durable;
    }

    /** Each value counts at least once. */
    long copies(Push push) {
        if (durable.size() <= 1) {
            return push.count();
        }
        long copies = 0;
        for (Push.OfDevice device : push.devices()) {
            ToIntFunction<String> ofPoint = copiesOn(device.name, covering(device.name));
            copies += IntStream.range(0, device.readings.size())
                    .mapToLong(i -> ofPoint.applyAsInt(device.readings.name(i)))
                    .sum();
        }
        return copies;
    }

    /** Cuts a push so that other tenants' values can pass between the parts. An ordinary one stays whole. */
    List<List<ValueBatch>> slices(List<ValueBatch> batches) {
        var slices = new ArrayList<List<ValueBatch>>();
        long room = 0;
        var reached = new HashSet<SubscriptionId>();
        int mostReached = 0;
        for (ValueBatch batch : batches) {
            List<Subscription> covering = covering(batch.deviceName());
            covering.forEach(subscription -> reached.add(subscription.id()));
            if (reached.size() > mostReached) {
                room = 0;
            }
            ToIntFunction<String> ofPoint = copiesOn(batch.deviceName(), covering);
            ReadingColumns readings = batch.readings();
            for (int start = 0, end = 0; end < readings.size(); start = end) {
                if (room <= 0) {
                    slices.add(new ArrayList<>());
                    room = COPIES_IN_A_SLICE;
                    reached.clear();
                    covering.forEach(subscription -> reached.add(subscription.id()));
                    // Those that cover every device are written again for each slice, so they make it larger.
                    mostReached = STREAMS_IN_A_SLICE + 2 * covering.size();
                }
                for (; room > 0 && end < readings.size(); end++) {
                    room -= ofPoint.applyAsInt(readings.name(end)) * (1L + readings.textBytes(end) / BYTES_IN_A_COPY);
                }
                slices.get(slices.size() - 1).add(batch.with(readings.slice(start, end)));
            }
        }
        return slices;
    }

    private List<Subscription> covering(String device) {
        return durable.stream()
                .filter(subscription ->
                        subscription.points().pointsOf(device, labels).isPresent())
                .toList();
    }

    private ToIntFunction<String> copiesOn(String device, List<Subscription> subscriptions) {
        List<Predicate<String>> covering = subscriptions.stream()
                .flatMap(subscription -> subscription.points().pointsOf(device, labels).stream())
                .toList();
        if (covering.size() <= 1) {
            return point -> 1;
        }
        return point -> (int) Math.max(
                1, covering.stream().filter(points -> points.test(point)).count());
    }
}
