package dev.sluice.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import tools.jackson.databind.JsonNode;

/** A loopback endpoint that records what it is sent and answers as a test tells it to. */
public final class HttpTarget implements AutoCloseable {
    static {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        System.setProperty("sun.net.httpserver.maxIdleConnections", "4096");
    }

    public record Call(String method, String path, Headers headers, String body) {
        public String id() {
            return requireNonNull(headers.getFirst("webhook-id"));
        }

        public JsonNode json() {
            return Response.JSON.readTree(body);
        }
    }

    /** With ISO 8859-1 as its {@code charset}, the body stands for any bytes. */
    public record Answer(int status, Map<String, String> headers, String body, Charset charset) {
        public Answer(int status, Map<String, String> headers, String body) {
            this(status, headers, body, UTF_8);
        }

        public static Answer ofBytes(Map<String, String> headers, byte[] body) {
            return new Answer(200, headers, new String(body, ISO_8859_1), ISO_8859_1);
        }

        /** Single quotes stand for double ones. */
        public static Answer json(int status, String body) {
            return new Answer(status, Map.of("Content-Type", "application/json"), body.replace('\'', '"'));
        }

        public static Answer of(int status) {
            return new Answer(status, Map.of(), "");
        }
    }

    /** May block: every call has its own thread, which {@link #close} interrupts. */
    @FunctionalInterface
    public interface Behaviour {
        Answer answer(Call call) throws InterruptedException;
    }

    private final Queue<Call> calls = new ConcurrentLinkedQueue<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;
    private volatile Behaviour behaviour;

    public HttpTarget() {
        this(call -> Answer.of(200));
    }

    public HttpTarget(Behaviour behaviour) {
        this.behaviour = behaviour;
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 4096);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.setExecutor(threads);
        server.createContext("/", this::handle);
        server.start();
    }

    public String url() {
        return "http://127.0.0.1:" + port() + "/";
    }

    public int port() {
        return server.getAddress().getPort();
    }

    public void behave(Behaviour next) {
        behaviour = next;
    }

    /** In order of arrival, answered or not. */
    public List<Call> calls() {
        return List.copyOf(calls);
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            Call call = new Call(
                    exchange.getRequestMethod(),
                    exchange.getRequestURI().toString(),
                    exchange.getRequestHeaders(),
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            calls.add(call);
            Answer answer = behaviour.answer(call);
            answer.headers().forEach(exchange.getResponseHeaders()::add);
            byte[] body = answer.body().getBytes(answer.charset());
            exchange.sendResponseHeaders(answer.status(), body.length == 0 ? -1 : body.length);
            exchange.getResponseBody().write(body);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
        server.stop(0);
    }
}
