package dev.sluice.system.values;

import static dev.sluice.system.values.Site.at;
import static dev.sluice.system.values.Site.eventually;
import static dev.sluice.system.values.Site.numbered;
import static dev.sluice.system.values.Site.numbers;
import static dev.sluice.system.values.Site.points;
import static dev.sluice.system.values.Site.value;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Events;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LiveIT {

    private static final String LIVE = "/subscriptions/all/live";

    private final Site site = Site.with("meter", "other");

    private static List<Long> numbersIn(Events events) {
        return numbers(events.received().stream()
                .flatMap(event -> event.values().stream())
                .toList());
    }

    @Test
    void everyConnectionStartsWithASnapshotOfWhatThePatternsCover() {
        site.push(List.of(value("meter", "volts", 1, 1), value("meter", "amps", 2, 1), value("other", "volts", 3, 1)));
        site.awaitDrained();
        site.subscribe("all", "realtime", "points", points("m*r", "vo*"));
        try (Events first = site.api().events(LIVE)) {
            assertThat(numbers(first.awaitEvent(event -> true).values())).containsExactly(1L);
        }

        site.push(List.of(value("meter", "volts", 4, 2), value("meter", "amps", 5, 2)));
        site.awaitDrained();

        try (Events again = site.api().events(LIVE)) {
            assertThat(numbers(again.awaitEvent(event -> true).values())).containsExactly(4L);
        }
    }

    @Test
    void eventsCarryOnlyTheNewestValueAndNeverGoBackInTime() {
        site.subscribe("all", "realtime");
        try (Events events = site.api().events(LIVE)) {
            site.push(numbered("meter", "p", 0, 500));
            events.awaitEvent(event -> !event.isEmpty());
            site.push("meter", "p", 250, 250);
            site.awaitDrained();
            site.push("meter", "p", 500, 500);

            eventually().until(() -> numbersIn(events).contains(500L));
            assertThat(numbersIn(events)).containsExactly(499L, 500L);
        }
    }

    @Test
    void aClientThatNeverReadsDelaysNobody() throws IOException {
        site.subscribe("all", "realtime");
        try (Socket stuck = new Socket();
                Events events = site.api().events(LIVE)) {
            stuck.setReceiveBufferSize(1024);
            stuck.connect(new InetSocketAddress(
                    InetAddress.getLoopbackAddress(), site.api().address().getPort()));
            stuck.getOutputStream()
                    .write("GET /api/v1%s HTTP/1.1\r\nHost: test\r\nAuthorization: %s\r\n\r\n"
                            .formatted(LIVE, site.api().headers().get("Authorization"))
                            .getBytes(UTF_8));
            assertThat(new String(stuck.getInputStream().readNBytes(12), UTF_8)).isEqualTo("HTTP/1.1 200");

            // A megabyte a round, which is soon more than the sockets hold.
            for (int round = 0; round < 10; round++) {
                int second = round;
                site.push(IntStream.range(0, 1000)
                        .mapToObj(n -> value("meter", "p" + n, "x".repeat(1000), second))
                        .toList());
                events.awaitEvent(event -> !event.isEmpty()
                        && event.get(0)
                                .required("at")
                                .asString()
                                .equals(at(second).toString()));
            }
        }
    }

    @Test
    void aStreamEndsWhenItsSubscriptionIsDeleted() {
        site.subscribe("all", "realtime");
        try (Events events = site.api().events(LIVE)) {
            site.api().delete("/subscriptions/all").expect(204);

            eventually().until(events::hasEnded);
        }
    }

    @Test
    void eachReliabilityOffersOnlyItsOwnChannel() {
        site.subscribe("all", "durable");
        site.subscribe("quick", "realtime");

        site.api().withHeader("Accept", "text/event-stream").get(LIVE).expect(409);
        site.api()
                .put("/subscriptions/quick/groups/g", Map.of("startFrom", "latest"))
                .expect(409);

        site.push("meter", "p", 1, 1);
        site.awaitDrained();
        site.subscribe("quick", "both");
        assertThat(site.group("quick", "g").figure("backlog")).isZero();
        assertThat(site.group("all", "g").figure("backlog")).isOne();
    }
}
