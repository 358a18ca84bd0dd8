package dev.sluice.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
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

    void post(String item) {
        HttpPost request = new HttpPost(url);
        request.setEntity(new ByteArrayEntity(item.getBytes(UTF_8), ContentType.APPLICATION_JSON));
        try {
            client.execute(request, ClassicHttpResponse::getCode);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
