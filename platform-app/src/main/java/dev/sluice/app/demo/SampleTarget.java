package dev.sluice.app.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.sluice.core.loop.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Stands in for a customer's service. It takes a quarter of a second over each call, and refuses two kinds of address. */
final class SampleTarget implements AutoCloseable {
    private static final Duration LATENCY = Duration.ofMillis(250);

    private final ScheduledExecutorService replies =
            Executors.newSingleThreadScheduledExecutor(Threads.named("demo-target"));
    private final HttpServer server;

    SampleTarget() throws IOException {
        // Otherwise it hangs up on the connections past its 200th, and a grown pool sees network errors.
        System.setProperty("sun.net.httpserver.maxIdleConnections", "4096");
        System.setProperty("sun.net.httpserver.nodelay", "true");
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1024);
        server.createContext("/", exchange -> {
            String call = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            var unused = replies.schedule(() -> answer(exchange, call), LATENCY.toMillis(), TimeUnit.MILLISECONDS);
        });
        server.start();
    }

    String url(String path) {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/" + path;
    }

    private static int answer(HttpExchange exchange, String call) throws IOException {
        int status = call.contains("@invalid") ? 422 : call.contains("@closed") ? 410 : 200;
        byte[] body = (status == 200
                        ? "{\"sent\":true}"
                        : status == 422 ? "The address is not valid" : "The account is closed")
                .getBytes(UTF_8);
        try (exchange) {
            exchange.sendResponseHeaders(status, body.length);
            exchange.getResponseBody().write(body);
        }
        return status;
    }

    @Override
    public void close() {
        server.stop(0);
        replies.shutdownNow();
    }
}
