package dev.sluice.opcua;

import java.util.Set;
import org.eclipse.milo.opcua.stack.core.StatusCodes;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;

/** Puts status codes into words. */
final class Statuses {

    private static final long CODE_BITS = 0xFFFF0000L;
    private static final Set<Long> NOT_TRUSTED = Set.of(
            StatusCodes.Bad_SecurityChecksFailed,
            StatusCodes.Bad_CertificateUntrusted,
            StatusCodes.Bad_CertificateInvalid);
    private static final Set<Long> NOT_SIGNED_IN = Set.of(
            StatusCodes.Bad_UserAccessDenied,
            StatusCodes.Bad_IdentityTokenInvalid,
            StatusCodes.Bad_IdentityTokenRejected);

    /** After these, a write may have landed. */
    private static final Set<Long> IN_DOUBT =
            Set.of(StatusCodes.Bad_Timeout, StatusCodes.Bad_CommunicationError, StatusCodes.Bad_NoCommunication);

    private static final Set<Long> NO_WRITES = Set.of(
            StatusCodes.Bad_UserAccessDenied,
            StatusCodes.Bad_ServiceUnsupported,
            StatusCodes.Bad_NotSupported,
            StatusCodes.Bad_NotWritable,
            StatusCodes.Bad_SecurityModeInsufficient);

    private Statuses() {}

    /** As the standard has it, such as BadSensorFailure. */
    static String nameOf(StatusCode status) {
        return StatusCodes.lookup(status.value() & CODE_BITS)
                .map(known -> known[0].replace("_", ""))
                .orElse("status 0x%08X".formatted(status.value()));
    }

    /** For a request that failed as a whole. */
    static String explain(StatusCode status) {
        if (NOT_TRUSTED.contains(status.value())) {
            return "the server doesn't trust Sluice's certificate (" + nameOf(status)
                    + "); download it, and add it to the PLC's trust list";
        }
        return (NOT_SIGNED_IN.contains(status.value())
                        ? "the server refused the username or the password"
                        : "the request failed")
                + " (" + nameOf(status) + ")";
    }

    static boolean forbidsWrites(StatusCode status) {
        return NO_WRITES.contains(status.value() & CODE_BITS);
    }

    static boolean leavesInDoubt(StatusCode status) {
        return !status.isBad() || IN_DOUBT.contains(status.value() & CODE_BITS);
    }
}
