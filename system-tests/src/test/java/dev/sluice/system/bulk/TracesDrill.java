package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.sun.net.httpserver.HttpServer;
import dev.sluice.testing.Customer;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.HttpTarget.Answer;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.Status;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;

class TracesDrill {
    private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
    private static final String CALLER = "00f067aa0ba902b7";

    private final Queue<Span> spans = new ConcurrentLinkedQueue<>();

    @Test
    void aSubmissionsTraceShowsItsCallsFromAnotherNode() throws IOException {
        HttpServer collector = startCollector();
        String url = "http://127.0.0.1:" + collector.getAddress().getPort() + "/v1/traces";
        try (Servers servers = Servers.start();
                HttpTarget target = new HttpTarget(call ->
                        call.body().contains("\"n\":1}") ? Answer.json(404, "{'error': 'private'}") : Answer.of(200));
                SluiceNode api = exporting(servers, "api", url).start();
                SluiceNode worker = exporting(servers, "worker", url).start()) {
            Bulk bulk = Bulk.to(Customer.create(api.admin()), target.url(), Map.of());
            submit(bulk, "00-" + "1".repeat(32) + "-" + CALLER + "-00", 1);
            submit(bulk, "00-" + TRACE + "-" + CALLER + "-01", 1100);
            // A node exports what it holds as it stops.
            worker.terminate();
            api.terminate();

            List<Span> trace = spans.stream()
                    .filter(span -> hex(span.getTraceId()).equals(TRACE))
                    .toList();
            Span request = trace.stream()
                    .filter(span -> hex(span.getParentSpanId()).equals(CALLER))
                    .findAny()
                    .orElseThrow();
            List<Span> calls = trace.stream()
                    .filter(span -> span.getName().equals(bulk.action()))
                    .toList();
            assertThat(request.getName()).contains("/task-groups");
            assertThat(calls)
                    .hasSize(1000)
                    .allMatch(call -> call.getParentSpanId().equals(request.getSpanId()));
            assertThat(calls)
                    .filteredOn(call -> call.getStatus().getCode() == Status.StatusCode.STATUS_CODE_ERROR)
                    .singleElement()
                    .asString()
                    .contains("http-404")
                    .doesNotContain("private");
            assertThat(target.calls().stream().map(call -> call.headers().getFirst("traceparent")))
                    .containsAll(calls.stream()
                            .map(call -> "00-" + TRACE + "-" + hex(call.getSpanId()) + "-01")
                            .toList());
            assertThat(spans).noneMatch(span -> hex(span.getTraceId()).equals("1".repeat(32)));
            assertThat(spans.toString()).doesNotContain(SluiceNode.ADMIN_KEY);
        } finally {
            collector.stop(0);
        }
    }

    @Test
    void anAddressWithoutAPathIsRefusedAtTheStart() {
        try (SluiceNode node = new SluiceNode("serve")
                .environment(Map.of("SLUICE_TRACES_URL", "127.0.0.1:4318"))
                .launch()) {
            assertThat(node.awaitExit()).isOne();
            assertThat(node.output()).contains("SLUICE_TRACES_URL must be a whole address");
        }
    }

    private static void submit(Bulk bulk, String traceparent, int items) {
        bulk.accepted(bulk.api()
                        .withHeader("traceparent", traceparent)
                        .send("POST", "/task-groups?action=" + bulk.action(), Bulk.NDJSON, Bulk.items(items)))
                .awaitEnd();
    }

    private static SluiceNode exporting(Servers servers, String role, String url) {
        return SluiceNode.serving(servers).roles(role).environment(Map.of("SLUICE_TRACES_URL", url));
    }

    private HttpServer startCollector() throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/v1/traces", exchange -> {
            try (exchange) {
                ExportTraceServiceRequest.parseFrom(exchange.getRequestBody()).getResourceSpansList().stream()
                        .flatMap(resource -> resource.getScopeSpansList().stream())
                        .forEach(scope -> spans.addAll(scope.getSpansList()));
                exchange.sendResponseHeaders(200, -1);
            }
        });
        server.start();
        return server;
    }

    private static String hex(ByteString id) {
        return HexFormat.of().formatHex(id.toByteArray());
    }
}
