package dev.sluice.iot.device.write;

import dev.sluice.core.access.Tenant;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;

/**
 * The group that some writes belong to, and how long their present attempt may take.
 *
 * @param dueAt with {@code acceptedAt}, its place in the order of writes
 * @param actor who asked for the writes, as the audit log names them
 */
public record WriteGroup(
        UUID id, Tenant tenant, String actor, Instant dueAt, Instant acceptedAt, Duration attemptTime) {}
