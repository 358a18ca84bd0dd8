package dev.sluice.iot.driver.modbus;

import dev.sluice.iot.driver.DeviceException;

/** A unit's own refusal of a request. */
final class ExceptionReply extends DeviceException {

    private static final long serialVersionUID = 1L;

    private final int code;

    private ExceptionReply(int code, String message) {
        super(Kind.REFUSED, message);
        this.code = code;
    }

    /** Codes 10 and 11 come from a gateway, and say that the unit behind it is not there. */
    static DeviceException of(int code) {
        String meaning = switch (code) {
            case 1 -> "illegal function";
            case 2 -> "illegal data address";
            case 3 -> "illegal data value";
            case 4 -> "device failure";
            case 5 -> "accepted, but not yet done";
            case 6 -> "device busy";
            case 10 -> "the gateway has no path to the unit";
            case 11 -> "the unit did not answer the gateway";
            default -> "unknown";
        };
        String message = "Modbus exception " + code + ": " + meaning;
        return switch (code) {
            case 10 -> unreachable(message);
            case 11 -> silent(message);
            default -> new ExceptionReply(code, message);
        };
    }

    /** Whether the unit may yet carry out the request, or take it another time. */
    boolean isProvisional() {
        return code == 5 || code == 6;
    }

    /** Whether a shorter request might be answered. */
    boolean blamesRange() {
        return code == 2 || code == 3;
    }
}
