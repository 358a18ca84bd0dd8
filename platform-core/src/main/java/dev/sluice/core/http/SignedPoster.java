package dev.sluice.core.http;

import dev.sluice.core.loop.Threads;
import dev.sluice.core.wire.Durations;
import io.netty.util.HashedWheelTimer;
import io.netty.util.Timeout;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.security.GeneralSecurityException;
import java.util.concurrent.TimeUnit;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.springframework.stereotype.Component;

/** POSTs JSON with Standard Webhooks headers.  */
@Component
public class SignedPoster implements AutoCloseable {
    public static final int MAX_REPLY_BYTES = 64 * 1024;

    private static final ContentType JSON = ContentType.create("application/json");

    private final CloseableHttpClient client;
    private final HashedWheelTimer deadlines =
            new HashedWheelTimer(Threads.named("http-deadlines"), 100, TimeUnit.MILLISECONDS);

    public SignedPoster(HttpSettings settings) throws GeneralSecurityException, IOException {
        client = OutboundClient.create(settings);
    }

    /**
     * The endpoint's timeout covers the whole call, so a reply that trickles can't hold the thread.
     *
     * @param maxReplyBytes how much of the reply is read, before and after inflating it
     * @throws SocketTimeoutException at the deadline
     */
    public Reply post(Endpoint endpoint, String id, byte[] body, int maxReplyBytes) throws IOException {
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
        try (ClassicHttpResponse response = send(request)) {
            return read(request, response, maxReplyBytes);
        } catch (IOException | IllegalStateException e) {
            if (deadline.isExpired()) {
                throw new SocketTimeoutException("no complete reply within " + Durations.format(endpoint.timeout()));
            }
            throw e;
        } finally {
            deadline.cancel();
        }
    }

    /** Each turn of the loop uses up a pooled connection, and a new one never asks for another turn. */
    private ClassicHttpResponse send(HttpPost request) throws IOException {
        while (true) {
            try {
                return client.executeOpen(new HttpHost(request.getScheme(), request.getAuthority()), request, null);
            } catch (PooledRequestExecutor.NeverReadException e) {
                if (request.isCancelled()) {
                    throw e;
                }
            }
        }
    }

    private static Reply read(HttpPost request, ClassicHttpResponse response, int maxBytes) throws IOException {
        HttpEntity entity = response.getEntity();
        long length = entity == null ? 0 : entity.getContentLength();
        int wanted = (int) (length < 0 ? maxBytes : Math.min(length, maxBytes)) + 1;
        byte[] bytes = entity == null ? new byte[0] : entity.getContent().readNBytes(wanted);
        if (bytes.length > maxBytes) {
            // Closing would read the rest in order to keep the connection.
            request.cancel();
            response.setEntity(null);
        }
        return ReplyDecoder.decode(response, entity, bytes, maxBytes);
    }

    @Override
    public void close() throws IOException {
        deadlines.stop();
        client.close();
    }
}
