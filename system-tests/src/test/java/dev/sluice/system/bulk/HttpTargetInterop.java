package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.local.Ports;
import dev.sluice.system.Counterpart;
import dev.sluice.testing.Api;
import dev.sluice.testing.Installation;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** A target served by Node.js. */
class HttpTargetInterop {

    private static final int ITEMS = 100_000;

    @Test
    void everyItemArrivesExactlyOnceAndIsListed() throws IOException {
        int port = Ports.free();
        Api ledger = new Api(URI.create("http://127.0.0.1:" + port), Map.of());
        try (Counterpart target = Counterpart.start("node", Counterpart.file("counterparts/http-target.mjs"), port)) {
            await().atMost(Bulk.PATIENCE)
                    .ignoreExceptions()
                    .until(() -> ledger.get("/send").status() == 200);
            String url = ledger.address() + "/api/v1/send";
            Group group = Bulk.to(Installation.shared().newCustomer(), url, Map.of("secret", "hush"))
                    .submit(ITEMS);

            group.awaitAllSucceeded();

            JsonNode seen = ledger.get("/send").json();
            assertThat(seen.get("requests").asInt()).isEqualTo(ITEMS);
            assertThat(seen.get("accepted").asInt()).isEqualTo(ITEMS);
            assertThat(group.results("?status=succeeded"))
                    .map(result -> result.at("/item/n").asInt())
                    .isEqualTo(IntStream.range(0, ITEMS).boxed().toList());
            assertThat(target.process().isAlive()).isTrue();
        }
    }
}
