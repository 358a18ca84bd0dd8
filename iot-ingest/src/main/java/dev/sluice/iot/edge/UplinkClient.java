package dev.sluice.iot.edge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.problem.Problem;
import dev.sluice.iot.edge.uplink.Parcel;
import dev.sluice.iot.edge.uplink.UplinkCall;
import dev.sluice.iot.edge.uplink.Wire;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import tools.jackson.databind.JsonNode;

/** Makes an edge's requests. It repeats none, and each ends by its deadline, however the line fails. */
final class UplinkClient {
    /** So that a line that swallows requests is given up on within a lease's term. */
    static final Duration QUICK = Duration.ofSeconds(5);

    static final Duration PATIENT = Duration.ofMinutes(1);

    private final String url;
    private final HttpClient http;
    private final Map<String, String> headers = new ConcurrentHashMap<>();

    UplinkClient(EdgeSettings settings, X509TrustManager trust, Map<String, String> environment)
            throws GeneralSecurityException {
        url = settings.url();
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(null, new TrustManager[] {trust}, null);
        // With HTTP/2 a backlog would share its connection with the heartbeats.
        HttpClient.Builder client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .sslContext(tls)
                .connectTimeout(QUICK);
        Proxies.of(URI.create(url), environment).ifPresent(proxy -> {
            client.proxy(ProxySelector.of(
                    InetSocketAddress.createUnresolved(proxy.getHost(), proxy.getPort() < 0 ? 80 : proxy.getPort())));
            if (proxy.getUserInfo() != null) {
                // The JVM otherwise keeps a password from a proxy that tunnels.
                System.setProperty("jdk.http.auth.tunneling.disabledSchemes", "");
                headers.put(
                        "Proxy-Authorization",
                        "Basic "
                                + Base64.getEncoder()
                                        .encodeToString(proxy.getUserInfo().getBytes(UTF_8)));
            }
        });
        http = client.build();
        headers.putAll(Map.of(
                "Authorization",
                "Bearer " + settings.siteKey(),
                "Content-Type",
                Wire.MEDIA_TYPE,
                "User-Agent",
                "sluice-edge"));
    }

    void expectSite(String site) {
        headers.put(Wire.SITE_HEADER, site);
    }

    /** Throws a {@link Problem}: the centre's refusal, or a 503 if it wasn't heard. */
    <R> R call(UplinkCall<R> call, Duration timeout) {
        byte[] reply = post(UplinkCall.routeOf(call.getClass()), Wire.JSON.writeValueAsBytes(call), timeout);
        return Wire.JSON.readValue(
                reply, Wire.JSON.constructType(call.getClass()).findTypeParameters(UplinkCall.class)[0]);
    }

    Parcel.Receipt send(List<Parcel> parcels, Duration timeout) {
        return Wire.JSON.readValue(post(Parcel.ROUTE, Parcel.encode(parcels), timeout), Parcel.Receipt.class);
    }

    private byte[] post(String route, byte[] body, Duration timeout) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url + Wire.PATH + route))
                .timeout(timeout)
                .POST(HttpRequest.BodyPublishers.ofByteArray(Wire.zip(body)));
        headers.forEach(request::header);
        CompletableFuture<HttpResponse<byte[]>> exchange =
                http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray());
        try {
            // The request's own timeout ends with the reply's head.
            return bodyOf(exchange.get(timeout.toMillis(), TimeUnit.MILLISECONDS));
        } catch (ExecutionException | TimeoutException e) {
            throw Problem.unavailable(url + " is not answering: " + requireNonNullElse(e.getCause(), e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Problem.unavailable("The edge is stopping.");
        } finally {
            exchange.cancel(true);
        }
    }

    /** A proxy's error page or a hotel's sign-in page must not pass for the centre. */
    private byte[] bodyOf(HttpResponse<byte[]> reply) {
        String type = reply.headers().firstValue("Content-Type").orElse("");
        if (reply.statusCode() == 200 && type.startsWith(Wire.MEDIA_TYPE)) {
            return Wire.unzip(reply.body());
        }
        if (type.startsWith("application/problem+json")) {
            JsonNode problem = Wire.JSON.readTree(reply.body());
            throw Problem.of(
                    reply.statusCode(),
                    problem.path("type").asString("").replaceFirst(".*:", ""),
                    problem.path("detail").asString(""));
        }
        throw Problem.unavailable(url + " answered " + reply.statusCode()
                + ", and not as Sluice does. Check SLUICE_URL and the proxies on the way.");
    }
}
