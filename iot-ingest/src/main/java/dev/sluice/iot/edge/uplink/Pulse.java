package dev.sluice.iot.edge.uplink;

import dev.sluice.iot.device.question.Question;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The reply to an edge's heartbeat. It says what there is to fetch, so that a quiet site makes no other call.
 *
 * @param now the centre's time, in milliseconds
 * @param life as {@code LeaseStore.renew} gives it; null if the edge must join again
 * @param holdingsVersion it changes with the site's leases and pollers
 */
public record Pulse(
        String site,
        long now,
        @Nullable Long life,
        String devicesVersion,
        int holdingsVersion,
        List<String> linksWithWrites,
        List<Question> questions) {}
