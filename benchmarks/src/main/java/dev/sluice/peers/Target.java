package dev.sluice.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.UUID;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.pool.PoolConcurrencyPolicy;

/** Posts an item with HttpClient 5's quickest set-up, and signs nothing. */
final class Target {

    private final URI url;
    private final CloseableHttpClient client;

    Target(URI url, int workers) {
        this.url = url;
        client = HttpClients.createMinimal(PoolingHttpClientConnectionManagerBuilder.create()
                .setPoolConcurrencyPolicy(PoolConcurrencyPolicy.LAX)
                .setMaxConnPerRoute(workers)
                .build());
    }

    /** Sends the headers and the envelope that Sluice does. */
    void postAsSluice(UUID group, int index, String item) {
        String id = group + "_" + index;
        HttpPost request = new HttpPost(url);
        request.setHeader("webhook-id", id);
        request.setHeader("webhook-timestamp", Long.toString(System.currentTimeMillis() / 1000));
        send(
                request,
                "{\"id\":\"" + id + "\",\"taskGroupId\":\"" + group
                        + "\",\"tenant\":\"tenant-0\",\"attempt\":1,\"index\":" + index + ",\"item\":" + item + "}");
    }

    void post(String item) {
        send(new HttpPost(url), item);
    }

    private void send(HttpPost request, String body) {
        request.setEntity(new ByteArrayEntity(body.getBytes(UTF_8), ContentType.APPLICATION_JSON));
        try {
            client.execute(request, ClassicHttpResponse::getCode);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
