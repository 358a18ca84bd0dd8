package dev.sluice.core.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.core.loop.Threads;
import dev.sluice.core.wire.Durations;
import io.netty.util.HashedWheelTimer;
import io.netty.util.Timeout;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.concurrent.TimeUnit;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.pool.PoolConcurrencyPolicy;
import org.apache.hc.core5.util.TimeValue;
import org.springframework.stereotype.Component;

/** POSTs JSON with Standard Webhooks headers. The minimal client follows no redirect and repeats nothing by itself. */
@Component
public class SignedPoster implements AutoCloseable {
    public static final int MAX_REPLY_BYTES = 64 * 1024;

    private static final ContentType JSON = ContentType.create("application/json");

    private final CloseableHttpClient client;
    private final HashedWheelTimer deadlines =
            new HashedWheelTimer(Threads.named("http-deadlines"), 100, TimeUnit.MILLISECONDS);

    public SignedPoster() {
        // Callers bound their own concurrency; a limit here would let one slow target starve another.
        client = HttpClients.createMinimal(PoolingHttpClientConnectionManagerBuilder.create()
                .setPoolConcurrencyPolicy(PoolConcurrencyPolicy.LAX)
                .setMaxConnPerRoute(Integer.MAX_VALUE)
                .setDefaultConnectionConfig(ConnectionConfig.custom()
                        .setConnectTimeout(10, TimeUnit.SECONDS)
                        .setSocketTimeout(0, TimeUnit.SECONDS)
                        .setValidateAfterInactivity(TimeValue.ofSeconds(1))
                        .setTimeToLive(TimeValue.ofMinutes(5))
                        .build())
                .build());
    }

    /**
     * The endpoint's timeout covers the whole call, so a reply that trickles can't hold the thread.
     *
     * @throws SocketTimeoutException at the deadline
     */
    public Reply post(Endpoint endpoint, String id, byte[] body) throws IOException {
        HttpPost request = new HttpPost(endpoint.url());
        endpoint.headers().forEach(request::setHeader);
        long timestamp = System.currentTimeMillis() / 1000;
        request.setHeader("webhook-id", id);
        request.setHeader("webhook-timestamp", Long.toString(timestamp));
        if (endpoint.key() != null) {
            request.setHeader("webhook-signature", endpoint.key().sign(id, timestamp, body));
        }
        request.setEntity(new ByteArrayEntity(body, JSON));
        Timeout deadline = deadlines.newTimeout(
                expired -> request.cancel(), endpoint.timeout().toMillis(), TimeUnit.MILLISECONDS);
        try (ClassicHttpResponse response =
                client.executeOpen(new HttpHost(request.getScheme(), request.getAuthority()), request, null)) {
            return read(request, response);
        } catch (IOException | IllegalStateException e) {
            if (deadline.isExpired()) {
                throw new SocketTimeoutException("no complete reply within " + Durations.format(endpoint.timeout()));
            }
            throw e;
        } finally {
            deadline.cancel();
        }
    }

    private static Reply read(HttpPost request, ClassicHttpResponse response) throws IOException {
        HttpEntity entity = response.getEntity();
        long length = entity == null ? 0 : entity.getContentLength();
        int wanted = (int) (length < 0 ? MAX_REPLY_BYTES + 1 : Math.min(length + 1, MAX_REPLY_BYTES + 1));
        byte[] bytes = entity == null ? new byte[0] : entity.getContent().readNBytes(wanted);
        boolean truncated = bytes.length > MAX_REPLY_BYTES;
        if (truncated) {
            // Closing would read the rest in order to keep the connection.
            request.cancel();
            response.setEntity(null);
        }
        Header retryAfter = response.getFirstHeader("Retry-After");
        return new Reply(
                response.getCode(),
                new String(bytes, 0, Math.min(bytes.length, MAX_REPLY_BYTES), UTF_8),
                truncated,
                retryAfter == null ? null : retryAfter.getValue());
    }

    @Override
    public void close() throws IOException {
        deadlines.stop();
        client.close();
    }
}
