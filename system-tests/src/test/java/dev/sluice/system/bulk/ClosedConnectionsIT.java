package dev.sluice.system.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Installation;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A target that hangs up without saying so, and an action that allows one attempt. */
class ClosedConnectionsIT {

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Queue<String> read = new ConcurrentLinkedQueue<>();
    private final ServerSocket listener;
    private final Bulk bulk;
    private volatile int idleMillis = 60_000;
    private volatile int answered = Integer.MAX_VALUE;

    ClosedConnectionsIT() throws IOException {
        listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        threads.execute(this::accept);
        bulk = Bulk.to(
                Installation.shared().newCustomer(),
                "http://127.0.0.1:" + listener.getLocalPort() + "/",
                Map.of("maxAttempts", 1));
    }

    @AfterEach
    void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }

    @Test
    void aConnectionThatWasClosedWhileIdleSpendsNoAttempt() {
        idleMillis = 300;
        bulk.limit(Map.of("ratePerSecond", 2));

        bulk.submit(6).awaitAllSucceeded();

        assertThat(read).hasSize(6).doesNotHaveDuplicates();
    }

    @Test
    void norDoesOneThatWasClosedRightAfterItsReply() {
        idleMillis = 0;
        bulk.limit(Map.of("ratePerSecond", 70, "maxConcurrency", 1));

        bulk.submit(20).awaitAllSucceeded();

        assertThat(read).hasSize(20).doesNotHaveDuplicates();
    }

    @Test
    void aRequestThatTheTargetReadBeforeHangingUpIsNotSentAgain() {
        answered = 1;
        bulk.limit(Map.of("maxConcurrency", 1));
        Group group = bulk.submit(2);

        group.awaitEnd();

        assertThat(group.results(""))
                .map(result -> result.get("errorCode").stringValue("ok"))
                .containsExactly("ok", "network-error");
        assertThat(read).hasSize(2);
    }

    private void accept() {
        try {
            while (true) {
                Socket connection = listener.accept();
                threads.execute(() -> converse(connection));
            }
        } catch (IOException e) {
            // The test is over.
        }
    }

    private void converse(Socket connection) {
        try (connection) {
            var in = new BufferedReader(new InputStreamReader(connection.getInputStream(), UTF_8));
            do {
                Map<String, String> headers = new HashMap<>();
                in.lines()
                        .takeWhile(line -> !line.isEmpty())
                        .map(line -> line.split(": ", 2))
                        .forEach(header -> headers.put(header[0], header[header.length - 1]));
                if (headers.isEmpty() || in.skip(Long.parseLong(headers.get("Content-Length"))) == 0) {
                    return;
                }
                read.add(headers.get("webhook-id"));
                if (read.size() > answered) {
                    return;
                }
                connection.getOutputStream().write("HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n".getBytes(UTF_8));
                connection.setSoTimeout(idleMillis);
            } while (idleMillis > 0);
        } catch (IOException | UncheckedIOException e) {
            // Idle for too long.
        }
    }
}
