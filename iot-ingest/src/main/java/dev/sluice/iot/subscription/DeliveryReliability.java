package dev.sluice.iot.subscription;

/** The channels that a subscription's values take. */
public enum DeliveryReliability {
    REALTIME,
    DURABLE,
    BOTH;

    public boolean isLive() {
        return this != DURABLE;
    }

    public boolean isDurable() {
        return this != REALTIME;
    }
}
