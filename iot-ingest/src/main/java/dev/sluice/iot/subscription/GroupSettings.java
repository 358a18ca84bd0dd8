package dev.sluice.iot.subscription;

import java.time.Duration;

/** What a consumer group was configured with. Its position is in Redis, and in the subscription's checkpoint. */
public record GroupSettings(String name, StartFrom startFrom, Duration ackTimeout, int maxDeliveries) {

    public enum StartFrom {
        EARLIEST,
        LATEST
    }
}
