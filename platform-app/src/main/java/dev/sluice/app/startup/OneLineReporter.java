package dev.sluice.app.startup;

import dev.sluice.iot.edge.Edge;
import dev.sluice.local.LocalServiceException;
import org.springframework.boot.SpringBootExceptionReporter;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.web.server.PortInUseException;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Reports the failures that are the user's to mend without a stack trace. */
@Order(Ordered.HIGHEST_PRECEDENCE)
final class OneLineReporter implements SpringBootExceptionReporter {
    @Override
    public boolean reportException(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof BindException setting) {
                return print("The setting " + setting.getName() + " is wrong: "
                        + NestedExceptionUtils.getMostSpecificCause(setting).getMessage());
            }
            if (cause instanceof StartupException
                    || cause instanceof Edge.KeyRefusedException
                    || cause instanceof LocalServiceException
                    || cause instanceof PortInUseException) {
                return print(String.valueOf(cause.getMessage()));
            }
        }
        return false;
    }

    private static boolean print(String message) {
        System.err.println("sluice: " + message.replaceAll("\\s+", " "));
        return true;
    }
}
