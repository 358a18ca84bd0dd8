package dev.sluice.system.values;

import static dev.sluice.system.values.ConsumerGroup.valuesOf;
import static dev.sluice.system.values.Site.at;
import static dev.sluice.system.values.Site.eventually;
import static dev.sluice.system.values.Site.numbered;
import static dev.sluice.system.values.Site.numbers;
import static dev.sluice.system.values.Site.range;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Installation;
import dev.sluice.testing.Servers;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Groups that are further behind than the stream reaches. */
class ArchiveIT {

    private final Site site = Site.with("meter");
    private final Servers servers = Installation.shared().servers();
    private ConsumerGroup away;

    @BeforeEach
    void subscribe() {
        site.subscribe("all", "durable", "maxBacklog", 20);
        away = site.group("all", "away", "ackTimeout", "10m");
    }

    @Test
    void aGroupPastTheBacklogLimitCatchesUpWithNoGap() {
        outgrowTheStream();
        assertThat(away.figure("backlog")).isEqualTo(100);
        assertThat(away.figure("oldestAgeMs")).isPositive();

        JsonNode first = away.take("a");
        assertThat(List.of(away.figure("backlog"), away.figure("pending"))).containsExactly(90L, 1L);
        assertThat(away.send("nack", List.of(first))).isOne();

        assertThat(numbers(away.consume(100))).isEqualTo(range(0, 100));
        assertThat(List.of("backlog", "pending", "dropped", "deadLetters"))
                .allMatch(figure -> away.figure(figure) == 0);
    }

    @Test
    void aBurstOfSeveralMegabytesIsArchivedWholeInRowsOfAboutOne() {
        site.push(numbered("meter", "p", 0, 60_000));
        site.awaitDrained();
        eventually().until(() -> servers.onRedis(redis -> redis.xlen(site.streamKey("all"))) <= 2);

        assertThat(servers.jdbc()
                        .sql(
                                "SELECT max(end_offset - start_offset) FROM subscription_archive WHERE subscription_id = ?")
                        .param(Long.valueOf(site.streamKey("all").replaceAll("\\D", "")))
                        .query(Long.class)
                        .single())
                .isLessThanOrEqualTo(13_000);
        assertThat(numbers(away.consume(60_000))).isEqualTo(range(0, 60_000));
    }

    @Test
    void aNewGroupAndASeekReachIntoTheArchive() {
        outgrowTheStream();
        ConsumerGroup late = site.group("all", "late");

        assertThat(numbers(late.consume(100))).isEqualTo(range(0, 100));
        site.api().post(late.path() + "/seek", Map.of("to", "earliest")).ok();
        assertThat(numbers(valuesOf(List.of(late.take("a"))))).isEqualTo(range(0, 10));
        site.api().post(late.path() + "/seek", Map.of("to", "latest")).ok();
        assertThat(late.figure("backlog") + late.figure("pending")).isZero();
        assertThat(site.group("all", "new", "startFrom", "latest").figure("backlog"))
                .isZero();
    }

    @Test
    void aPendingDeliveryThatTheStreamOutgrowsComesAgain() {
        site.push(numbered("meter", "p", -10, 0));
        away.take("a");

        outgrowTheStream();

        assertThat(numbers(away.consume(110))).isEqualTo(range(-10, 100));
        assertThat(away.figure("deadLetters")).isZero();
    }

    @Test
    void whatIsPastTheRetentionTooLeavesTheArchiveAndIsReported() {
        outgrowTheStream();
        // Rows of the archive go whole, so the stream must start at the edge of one.
        site.push(numbered("meter", "p", 100, 120));
        site.awaitDrained();

        site.subscribe("all", "durable", "maxBacklog", 20, "retention", "1s");

        away.awaitFigure("dropped", 100);
        JsonNode pulled = away.pull("a", 100, "0s");
        assertThat(pulled.required("gap"))
                .isEqualTo(JsonMapper.shared()
                        .valueToTree(Map.of("from", at(0).toString(), "to", at(99).toString(), "count", 100)));
        assertThat(numbers(valuesOf(pulled.required("deliveries").values()))).isEqualTo(range(100, 120));
        eventually()
                .until(() -> servers.jdbc()
                                .sql("SELECT min(start_offset) FROM subscription_archive WHERE subscription_id = ?")
                                .param(Long.valueOf(site.streamKey("all").replaceAll("\\D", "")))
                                .query(Long.class)
                                .single()
                        == 100);
    }

    private void outgrowTheStream() {
        for (int from = 0; from < 100; from += 10) {
            site.push(numbered("meter", "p", from, from + 10));
        }
        site.awaitDrained();
        eventually().until(() -> servers.onRedis(redis -> redis.xlen(site.streamKey("all"))) == 2);
    }
}
