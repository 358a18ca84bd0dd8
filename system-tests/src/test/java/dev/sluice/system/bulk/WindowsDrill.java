package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Customer;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Windows follow the real clock, so these wait for a minute to turn. */
class WindowsDrill {

    private static final ZoneId ZONE = ZoneId.of("Asia/Kathmandu");

    private static Servers servers;
    private static SluiceNode node;

    @AutoClose
    private final HttpTarget target = new HttpTarget();

    private final Bulk bulk = Bulk.to(Customer.create(node.admin()), target.url(), Map.of());

    @BeforeAll
    static void start() {
        servers = Servers.start();
        node = SluiceNode.serving(servers).setting("sluice.bulk.max-open", "2s").start();
    }

    @AfterAll
    static void stop() {
        node.close();
        servers.close();
    }

    @Test
    void callsStopWhenAWindowClosesAndStartWhenOneOpens() {
        Instant turn = Instant.now().plusSeconds(80).truncatedTo(ChronoUnit.MINUTES);
        bulk.limit(Map.of("ratePerSecond", 50));
        Group closing = bulk.submit(10_000, window(turn.minusSeconds(3600), turn));
        Group opening = bulk.submit(3, window(turn, turn.plusSeconds(3600)));
        opening.await("waitingReason", "outside-window");
        assertThat(opening.read().get("waitingUntil").asString()).isEqualTo(turn.toString());

        opening.awaitAllSucceeded();
        closing.await("waitingReason", "outside-window");
        closing.settledExecutions();

        assertThat(Instant.parse(opening.read().get("startedAt").asString())).isAfterOrEqualTo(turn);
        assertThat(Instant.parse(closing.read().get("waitingUntil").asString()))
                .isEqualTo(turn.plus(Duration.ofHours(23)));
        assertThat(closing.count("succeeded"))
                .isPositive()
                .isEqualTo(target.calls().size() - 3);
        assertThat(closing.count("failed")).isZero();
        bulk.submit(2000).awaitProgress(1);
        closing.cancel();
    }

    @Test
    void aGroupThatExpiresOutsideItsWindowSendsNothing() {
        Instant later = Instant.now().plus(Duration.ofHours(3));

        Group group = bulk.submit(2, window(later, later.plusSeconds(3600)) + "&expireAfter=2s");

        assertThat(group.outcomes()).hasSize(2).allMatch(outcome -> outcome.startsWith("expired: "));
        assertThat(target.calls()).isEmpty();
    }

    @Test
    void aWindowNeedsItsZone() {
        assertThat(bulk.upload("&window=08:00-18:00", Bulk.NDJSON, Bulk.items(1))
                        .expect(400)
                        .detail())
                .startsWith("timeZone: is required");
    }

    @Test
    void anOpenGroupThatNobodyClosesIsClosedAndSaysSo() {
        JsonNode ended = bulk.submit(2, "&open=true").awaitEnd();

        assertThat(List.of(
                        ended.get("closedReason").asString(),
                        ended.get("status").asString()))
                .containsExactly("timeout", "completed");
    }

    private static String window(Instant from, Instant to) {
        DateTimeFormatter clock =
                DateTimeFormatter.ofPattern("HH:mm", Locale.ROOT).withZone(ZONE);
        return "&timeZone=" + ZONE + "&window=" + clock.format(from) + "-" + clock.format(to);
    }
}
