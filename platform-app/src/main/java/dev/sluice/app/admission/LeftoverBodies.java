package dev.sluice.app.admission;

import jakarta.servlet.ServletException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.catalina.connector.InputBuffer;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;
import org.apache.coyote.ActionCode;
import org.springframework.boot.tomcat.ConfigurableTomcatWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;

/**
 * Takes the rest of a body that was refused, since a client that is still sending may otherwise never read the refusal.
 * Tomcat would do so for as long as the client liked. This waits only for one that keeps up, and else hangs up.
 */
@Component
class LeftoverBodies extends ValveBase implements WebServerFactoryCustomizer<ConfigurableTomcatWebServerFactory> {
    static final int AT_ONCE = 32;
    private static final long MOST_BYTES = 256L << 20;
    private static final long GRACE_MILLIS = 500;
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(5);
    private static final long BYTES_FOR_A_MILLISECOND = 64;

    private final Semaphore draining = new Semaphore(AT_ONCE);

    LeftoverBodies() {
        super(true);
    }

    @Override
    public void customize(ConfigurableTomcatWebServerFactory factory) {
        factory.addEngineValves(this);
    }

    @Override
    public void invoke(Request request, Response response) throws IOException, ServletException {
        getNext().invoke(request, response);
        org.apache.coyote.Request wire = request.getCoyoteRequest();
        boolean hasBody =
                request.getContentLengthLong() > 0 || request.getHeader(HttpHeaders.TRANSFER_ENCODING) != null;
        if (hasBody && !request.isAsyncStarted() && !wire.isFinished() && !drain(wire)) {
            wire.action(ActionCode.DISABLE_SWALLOW_INPUT, null);
        }
    }

    private boolean drain(org.apache.coyote.Request wire) {
        boolean mayWait = draining.tryAcquire();
        try {
            return take(wire, mayWait);
        } catch (IOException e) {
            return false;
        } finally {
            draining.release(mayWait ? 1 : 0);
        }
    }

    private static boolean take(org.apache.coyote.Request wire, boolean mayWait) throws IOException {
        var sink = new InputBuffer(wire);
        long started = System.nanoTime();
        long taken = 0;
        long heardAt = started;
        while (!wire.isFinished()) {
            long waited = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - started);
            if (taken > MOST_BYTES
                    || System.nanoTime() - heardAt > LONGEST_SILENCE.toNanos()
                    || waited > GRACE_MILLIS + taken / BYTES_FOR_A_MILLISECOND) {
                return false;
            }
            wire.action(ActionCode.AVAILABLE, true);
            if (wire.getAvailable() > 0) {
                taken += Math.max(0, wire.doRead(sink));
                heardAt = System.nanoTime();
            } else if (mayWait) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2));
            } else {
                return false;
            }
        }
        return true;
    }
}
