package dev.sluice.iot.edge.uplink;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What an edge says of itself.
 *
 * @param backlog values that the centre has yet to accept
 * @param dropped values that it lost since it started: to a full spool, or because the centre refused them
 * @param clockOffsetMs how far its clock is ahead of the centre's; null until it is measured
 */
public record EdgeState(
        UUID id,
        String host,
        String version,
        long backlog,
        long dropped,
        @Nullable Long clockOffsetMs) {}
