package dev.sluice.system.values;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Response;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A push that got 202 outlives the loss of Redis, whatever PostgreSQL was doing then. */
class TwoCopiesDrill {

    @AutoClose
    private final Servers servers = Servers.startLocal();

    @AutoClose
    private final SluiceNode node = SluiceNode.serving(servers).start();

    private final Site site = Site.on(node.admin(), "meter");
    private ConsumerGroup readers;

    @BeforeEach
    void subscribe() {
        site.subscribe("all", "durable");
        readers = site.group("all", "readers");
        site.push(Site.numbered("meter", "p", 0, 1));
        readers.consume(1);
        site.awaitDrained();
    }

    @Test
    void aFullDiskShowsInHealthAndLosesNothing() {
        fillTheDisk("ingest_journal", "history_staged", "subscription_archive");
        pushAndWipe();
        assertThat(node.admin().get("/actuator/prometheus").body()).contains("sluice_server_up{server=\"postgres\"} 0");
        node.anonymous().get("/actuator/health/readiness").expect(503);

        freeTheDisk();

        node.awaitReady();
        assertNothingIsLost();
    }

    @Test
    void whatWasAcceptedWithPostgresAwayOutlivesRedisAndTheNode() {
        servers.postgres().crash();
        pushAndWipe();
        node.kill();

        servers.postgres().start();
        node.start();

        assertNothingIsLost();
    }

    @Test
    void aPushIsRefusedIfTheNodesDiskFailsToo() throws IOException {
        Files.createDirectory(node.dataDir().resolve("journal.mv"));
        fillTheDisk("ingest_journal");

        Response refusal =
                site.api().post("/values", Site.numbered("meter", "p", 1, 2)).expect(503);

        assertThat(refusal.detail()).contains("Neither PostgreSQL nor this node's disk");
        freeTheDisk();
        Site.eventually().untilAsserted(() -> site.push(Site.numbered("meter", "p", 1, 2)));
    }

    private void pushAndWipe() {
        IntStream.range(0, 20).forEach(n -> site.push(Site.numbered("meter", "p", 1 + 20 * n, 21 + 20 * n)));
        servers.onRedis(redis -> redis.flushall());
    }

    private void assertNothingIsLost() {
        site.awaitHistory("meter", "p", Site.range(0, 401));
        Set<Long> delivered = new HashSet<>();
        Site.eventually().untilAsserted(() -> {
            delivered.addAll(Site.numbers(readers.consume(0)));
            assertThat(delivered).containsAll(Site.range(1, 401));
        });
    }

    /** These tables then fail as they do when they can't grow. */
    private void fillTheDisk(String... tables) {
        servers.jdbc()
                .sql("CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'")
                .update();
        for (String table : tables) {
            servers.jdbc()
                    .sql("CREATE TRIGGER no_room BEFORE INSERT ON " + table
                            + " FOR EACH ROW EXECUTE FUNCTION no_room()")
                    .update();
        }
    }

    private void freeTheDisk() {
        servers.jdbc().sql("DROP FUNCTION no_room CASCADE").update();
    }
}
