package dev.sluice.iot.value;

import jakarta.validation.constraints.Min;
import java.time.Duration;
import org.hibernate.validator.constraints.time.DurationMin;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;
import org.springframework.validation.annotation.Validated;

/**
 * The limits of the value pipeline.
 *
 * @param maxIngestBacklog how much Redis may hold of values that a stage has yet to finish
 * @param maxClockAhead how far in the future a value's time may lie
 * @param historyRetention how long history and cleared alarms are kept
 * @param settleAfter how long history stays in its quickly written form before it is compacted
 * @param maxSubscriptionBacklog the highest {@code maxBacklog} that a subscription may ask for
 * @param maxArchive how much PostgreSQL keeps of one tenant's subscriptions
 * @param maxPushedPoints how many points pushing may create on one device
 * @param maxStagedValues how many values may be overdue for compaction
 */
@Validated
@ConfigurationProperties("sluice.values")
public record ValueSettings(
        @DefaultValue("512MB") DataSize maxIngestBacklog,
        @DefaultValue("5m") @DurationMin(seconds = 1) Duration maxClockAhead,
        @DefaultValue("400d") @DurationMin(days = 1) Duration historyRetention,
        @DefaultValue("5m") @DurationMin(seconds = 1) Duration settleAfter,
        @DefaultValue("10000000") @Min(1) long maxSubscriptionBacklog,
        @DefaultValue("10GB") DataSize maxArchive,
        @DefaultValue("100000") @Min(1) int maxPushedPoints,
        @DefaultValue("20000000") @Min(1) long maxStagedValues) {

    /** The oldest measurement time that history keeps at {@code now}. */
    public long earliestAt(long now) {
        return now - historyRetention.toMillis();
    }

    /** The newest measurement time that is believed at {@code now}. */
    public long latestAt(long now) {
        return now + maxClockAhead.toMillis();
    }
}
