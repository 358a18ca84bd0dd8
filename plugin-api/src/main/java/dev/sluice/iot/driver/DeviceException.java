package dev.sluice.iot.driver;

import java.time.Duration;

/** Why a device did not do as asked. Tenants that a device is shared with see the message, so it names no address. */
public class DeviceException extends Exception {

    private static final long serialVersionUID = 1L;

    public enum Kind {
        /** No trustworthy reply came. A write may or may not have landed. */
        UNREACHABLE,
        /** The device answered with an error. */
        REFUSED,
        /** The value does not suit the point. Nothing was sent. */
        INVALID,
        /** The protocol has no such service. */
        UNSUPPORTED,
        /** The write's permit ran out. Nothing was sent. */
        WITHHELD,
        /** The write was handed over, and the device has not shown that it took it. It is not sent again. */
        UNCONFIRMED
    }

    private final Kind kind;
    private boolean silence;

    public DeviceException(Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    public static DeviceException unreachable(String message) {
        return new DeviceException(Kind.UNREACHABLE, message);
    }

    public static DeviceException silent(Duration timeout) {
        return silent("no reply within " + timeout.toMillis() + " ms");
    }

    /** The request went out, and nothing came back. */
    public static DeviceException silent(String message) {
        DeviceException failure = unreachable(message);
        failure.silence = true;
        return failure;
    }

    public static DeviceException invalid(String message) {
        return new DeviceException(Kind.INVALID, message);
    }

    public static DeviceException unsupported(String message) {
        return new DeviceException(Kind.UNSUPPORTED, message);
    }

    public boolean isSilence() {
        return silence;
    }

    public Kind kind() {
        return kind;
    }

    public String reason() {
        return String.valueOf(getMessage());
    }
}
