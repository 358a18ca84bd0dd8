package dev.sluice.iot.device.write;

/** Why a write failed. */
public enum WriteFailure {
    UNKNOWN_DEVICE,
    UNKNOWN_POINT,
    DEVICE_DISABLED,
    NOT_WRITABLE,
    OUT_OF_RANGE,
    INVALID_VALUE,
    /** The device answered with an error. */
    REFUSED,
    EXPIRED,
    SUPERSEDED,
    /** The device did not answer. */
    UNREACHABLE,
    /** No poller got to the write within the attempt. */
    NOT_SENT,
    /** Its group was paused or cancelled first. */
    WITHDRAWN,
    /** A broker took it, and the device did not report the value. */
    UNCONFIRMED;

    public boolean mayPass() {
        return this == UNREACHABLE || this == NOT_SENT;
    }
}
