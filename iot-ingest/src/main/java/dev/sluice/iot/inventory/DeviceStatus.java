package dev.sluice.iot.inventory;

/** Unknown means that no poller has reported lately, which is always so for a push device. */
public enum DeviceStatus {
    ONLINE,
    OFFLINE,
    UNKNOWN,
    DISABLED
}
