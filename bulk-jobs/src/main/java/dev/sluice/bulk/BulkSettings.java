package dev.sluice.bulk;

import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import org.hibernate.validator.constraints.time.DurationMax;
import org.hibernate.validator.constraints.time.DurationMin;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;
import org.springframework.validation.annotation.Validated;

/**
 * The settings under {@code sluice.bulk}.
 *
 * @param retention how long a group, its items and its executions are kept after it ends
 * @param maxItems items in one group
 * @param maxUpload size of one upload, once inflated
 * @param maxPendingItems items of one tenant that have no outcome yet
 * @param firstRetryDelay the longest wait before a second attempt; it doubles with each further one
 * @param retryAfterDeadline the maxWait of an action that states none
 * @param outageDeadline how long a group waits for a target that is down before it spends attempts again
 * @param drainTimeout how long a handover waits for calls in flight
 * @param shrinkAfter how long a pool must be mostly idle to be halved
 * @param redis the Redis address of each partition that has its own
 */
@Validated
@ConfigurationProperties("sluice.bulk")
public record BulkSettings(
        @DefaultValue("30d") @DurationMin(seconds = 1) Duration retention,
        @DefaultValue("10000000") @Min(1) @Max(10_000_000) int maxItems,
        @DefaultValue("4GB") DataSize maxUpload,
        @DefaultValue("20000000") @Min(1) long maxPendingItems,
        @DefaultValue("1s") @DurationMin(millis = 1) Duration firstRetryDelay,
        @DefaultValue("5m") @DurationMin(millis = 1) Duration maxRetryDelay,
        @DefaultValue("24h") @DurationMin(seconds = 1) Duration retryAfterDeadline,
        @DefaultValue("15m") Duration outageDeadline,
        @DefaultValue("35s") @DurationMax(seconds = 40) Duration drainTimeout,
        @DefaultValue("30s") @DurationMin(seconds = 1) Duration shrinkAfter,
        @DefaultValue Map<Integer, URI> redis,
        @DefaultValue("1d") Duration maxOpen) {}
