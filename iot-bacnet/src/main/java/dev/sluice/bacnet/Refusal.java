package dev.sluice.bacnet;

import com.serotonin.bacnet4j.apdu.Abort;
import com.serotonin.bacnet4j.apdu.AckAPDU;
import com.serotonin.bacnet4j.apdu.Reject;
import com.serotonin.bacnet4j.type.enumerated.RejectReason;
import com.serotonin.bacnet4j.type.error.ErrorClassAndCode;
import dev.sluice.iot.driver.DeviceException;

/** A device's Error, Reject or Abort, or a reply that makes no sense. The device itself is there. */
final class Refusal extends DeviceException {

    private static final long serialVersionUID = 1L;

    enum Cause {
        UNKNOWN_SERVICE,
        TOO_BIG,
        OTHER
    }

    private final Cause why;

    Refusal(Cause why, String message) {
        super(Kind.REFUSED, message);
        this.why = why;
    }

    static Refusal of(AckAPDU reply) {
        if (reply instanceof Reject reject) {
            RejectReason reason = reject.getRejectReason();
            Cause why = reason.isOneOf(RejectReason.unrecognizedService)
                    ? Cause.UNKNOWN_SERVICE
                    : reason.isOneOf(RejectReason.bufferOverflow, RejectReason.tooManyArguments)
                            ? Cause.TOO_BIG
                            : Cause.OTHER;
            return new Refusal(why, "BACnet reject: " + reason);
        }
        if (reply instanceof Abort abort) {
            return new Refusal(Cause.TOO_BIG, "BACnet abort: " + abort.getAbortReason());
        }
        return of(((com.serotonin.bacnet4j.apdu.Error) reply).getError().getErrorClassAndCode());
    }

    static Refusal of(ErrorClassAndCode error) {
        return new Refusal(Cause.OTHER, "BACnet error: " + error.getErrorCode());
    }

    Cause why() {
        return why;
    }
}
