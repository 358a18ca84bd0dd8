package dev.sluice.iot.driver.mqtt;

import com.hivemq.client.mqtt.exceptions.ConnectionFailedException;
import com.hivemq.client.mqtt.mqtt3.exceptions.Mqtt3ConnAckException;
import com.hivemq.client.mqtt.mqtt3.exceptions.Mqtt3SubAckException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5ConnAckException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5SubAckException;
import com.hivemq.client.mqtt.mqtt5.message.connect.connack.Mqtt5ConnAckReasonCode;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.util.Locale;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** Says why a broker can't be used, without naming its address. */
final class BrokerFailures {

    private BrokerFailures() {}

    static boolean isRefusedSubscription(@Nullable Throwable failure) {
        return failure instanceof Mqtt5SubAckException || failure instanceof Mqtt3SubAckException;
    }

    /** A broker that knows only 3.1.1 says so, or just hangs up. */
    static boolean mayBeTheVersion(Throwable failure) {
        return failure instanceof Mqtt5ConnAckException refusal
                ? refusal.getMqttMessage().getReasonCode() == Mqtt5ConnAckReasonCode.UNSUPPORTED_PROTOCOL_VERSION
                : !(failure instanceof ConnectionFailedException);
    }

    static String explain(Throwable failure) {
        if (failure instanceof Mqtt5ConnAckException refusal) {
            return refused(refusal.getMqttMessage().getReasonCode());
        }
        if (failure instanceof Mqtt3ConnAckException refusal) {
            return refused(refusal.getMqttMessage().getReturnCode());
        }
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
        if (cause instanceof GeneralSecurityException || cause instanceof SSLException) {
            return "TLS failed: the broker's certificate is not trusted or not for this host, or the port has no TLS";
        }
        if (cause instanceof UnknownHostException) {
            return "cannot connect: the host name is unknown";
        }
        return cause instanceof ConnectException
                ? "cannot connect to the broker"
                : "the broker hung up or didn't answer; check the port and tls";
    }

    private static String refused(Enum<?> code) {
        return "the broker refused the connection: "
                + code.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
