package dev.sluice.iot.device.inventory;

import java.time.Duration;

/** Unknown means that no poller has reported lately, which is always so for a push device. */
public enum DeviceStatus {
    ONLINE,
    OFFLINE,
    UNKNOWN,
    DISABLED;

    /** How long a report stands. */
    public static final Duration SILENCE = Duration.ofSeconds(30);
}
