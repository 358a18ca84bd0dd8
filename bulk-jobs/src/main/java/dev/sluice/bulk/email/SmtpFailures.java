package dev.sluice.bulk.email;

import dev.sluice.bulk.action.ItemResult;
import jakarta.mail.AuthenticationFailedException;
import javax.net.ssl.SSLException;
import org.eclipse.angus.mail.smtp.SMTPAddressFailedException;
import org.eclipse.angus.mail.smtp.SMTPSendFailedException;
import org.eclipse.angus.mail.smtp.SMTPSenderFailedException;
import org.eclipse.angus.mail.util.MailConnectException;
import org.springframework.core.NestedExceptionUtils;

/** Reads why a message was not sent. */
final class SmtpFailures {
    private static final int CLOSING = 421;
    private static final int SIGN_IN_REQUIRED = 530;

    private SmtpFailures() {}

    static ItemResult explain(Exception failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof AuthenticationFailedException) {
                return ItemResult.unauthorized(
                        "smtp-535", "the mail server refused SPRING_MAIL_USERNAME and SPRING_MAIL_PASSWORD");
            }
            if (cause instanceof MailConnectException) {
                return ItemResult.unreachable("unreachable", "the mail server does not accept connections");
            }
            if (cause instanceof SSLException) {
                return ItemResult.unreachable("unreachable", "the TLS handshake with the mail server failed");
            }
            int code = replyCode(cause);
            if (code >= 400) {
                return byCode(code, String.valueOf(cause.getMessage()).strip());
            }
        }
        return ItemResult.unavailable(
                "network-error",
                "the connection to the mail server broke ("
                        + NestedExceptionUtils.getMostSpecificCause(failure)
                                .getClass()
                                .getSimpleName() + ")");
    }

    private static int replyCode(Throwable failure) {
        if (failure instanceof SMTPAddressFailedException refusal) {
            return refusal.getReturnCode();
        }
        if (failure instanceof SMTPSenderFailedException refusal) {
            return refusal.getReturnCode();
        }
        return failure instanceof SMTPSendFailedException refusal ? refusal.getReturnCode() : 0;
    }

    private static ItemResult byCode(int code, String reply) {
        String errorCode = "smtp-" + code;
        return switch (code) {
            case CLOSING -> ItemResult.overloaded(errorCode, reply);
            case SIGN_IN_REQUIRED -> ItemResult.unauthorized(errorCode, reply);
            default -> code < 500 ? ItemResult.retryable(errorCode, reply) : ItemResult.failed(errorCode, reply);
        };
    }
}
