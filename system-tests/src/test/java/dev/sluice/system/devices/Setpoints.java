package dev.sluice.system.devices;

import static dev.sluice.testing.ModbusPeer.HOLDING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.ModbusPeer;
import dev.sluice.testing.ModbusPeer.Conduct;
import dev.sluice.testing.ModbusPeer.Request;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** A group that writes 150 setpoints to a device which answers only as many writes as the test allows. */
final class Setpoints {

    static final int COUNT = 150;

    private final Site site;
    private final ModbusPeer peer;
    private final Semaphore replies = new Semaphore(0);
    private final String id;

    Setpoints(Site site, ModbusPeer peer) {
        this(site, peer, "default");
    }

    Setpoints(Site site, ModbusPeer peer, String place) {
        this.site = site;
        this.peer = peer;
        site.device(
                "floor",
                peer.set(9, HOLDING, 0, new int[COUNT]).device(9),
                "site",
                place,
                "pollInterval",
                "1h",
                "timeout",
                "20s");
        site.holding(
                "floor",
                IntStream.range(0, COUNT)
                        .mapToObj("room %d,%<d,true\n"::formatted)
                        .collect(Collectors.joining("", "name,address,writable\n", "")));
        peer.behave(request -> {
            if (request.isWrite()) {
                replies.acquireUninterruptibly();
            }
            return Conduct.PROPER;
        });
        id = site.submit(IntStream.range(0, COUNT)
                .mapToObj(n -> Map.of("device", "floor", "point", "room " + n, "value", 17))
                .toList());
    }

    /** Returns once the next write after those is on its way. */
    void answer(int writes) {
        long goal = Math.max(1, sent()) + writes;
        Site.patiently().until(() -> sent() > 0);
        replies.release(writes);
        Site.patiently().until(() -> sent() == goal);
    }

    void answerAll() {
        replies.release(10 * COUNT);
    }

    JsonNode control(String verb) {
        return site.api().post("/task-groups/" + id + "/" + verb).ok().json();
    }

    JsonNode read() {
        return site.api().get("/task-groups/" + id).ok().json();
    }

    long sent() {
        return peer.requests().stream().filter(Request::isWrite).count();
    }

    /** Waits until exactly {@code written} registers and results say so, and the other items have the given status. */
    void awaitResults(int written, String others) {
        Site.patiently().untilAsserted(() -> {
            List<String> expected = IntStream.range(0, COUNT)
                    .mapToObj(n -> peer.get(9, HOLDING, n) == 17 ? "succeeded" : others)
                    .toList();
            assertThat(site.api().get("/task-groups/" + id + "/results").lines())
                    .map(result -> result.get("status").asString())
                    .isEqualTo(expected);
            assertThat(read().get("succeeded").asInt()).isEqualTo(written);
        });
    }

    /** Writes are sent in order, so a later group's write shows that none of this one's is left to send. */
    void assertNoneLeftAfter(int written) {
        assertThat(Site.outcome(site.write("floor", "room 0", peer.get(9, HOLDING, 0))))
                .isEqualTo("succeeded");
        assertThat(sent()).isEqualTo(written + 1);
    }
}
