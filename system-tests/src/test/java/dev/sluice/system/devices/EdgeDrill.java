package dev.sluice.system.devices;

import static dev.sluice.testing.ModbusPeer.HOLDING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sluice.local.Ports;
import dev.sluice.system.Counterpart;
import dev.sluice.system.Nginx;
import dev.sluice.system.WrongClock;
import dev.sluice.testing.Installation;
import dev.sluice.testing.ModbusPeer;
import dev.sluice.testing.Relay;
import dev.sluice.testing.Scratch;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Edges behind a relay that cuts and delays, and nginx with TLS and otherwise its defaults. */
class EdgeDrill {
    private static final String PLACE = "north";
    private static final long INTERVAL = 200;

    @AutoClose
    private static Installation sluice;

    @AutoClose
    private static Nginx nginx;

    private static final Path FOLDER = Scratch.folder();
    private static final int TLS_PORT = Ports.free();

    @AutoClose
    private final Relay line = new Relay(TLS_PORT);

    @AutoClose
    private final ModbusPeer peer = ModbusPeer.tcp().set(1, HOLDING, 0, 0, 0);

    @AutoClose
    private final Site site = new Site(sluice.newCustomer());

    private final AtomicInteger polls = new AtomicInteger();

    @BeforeAll
    static void start() throws IOException {
        sluice = Installation.start();
        nginx = Nginx.start(TLS_PORT, sluice.admin().address());
    }

    /** Each poll reads the next number. */
    @BeforeEach
    void addCounter() {
        peer.behave(request -> {
            if (!request.isWrite() && request.address() == 0) {
                peer.set(1, HOLDING, 0, polls.incrementAndGet());
            }
            return ModbusPeer.Conduct.PROPER;
        });
        site.device("meter", peer.device(1), "site", PLACE, "pollInterval", INTERVAL + "ms");
        site.holding("meter", "name,address,writable\ncount,0,false\nsetpoint,1,true");
    }

    private SluiceNode edge(Relay through) {
        return SluiceNode.edge(sluice.admin(), PLACE, "https://127.0.0.1:" + through.port())
                .environment(Map.of("SLUICE_HTTP_CA", "file:" + nginx.authority()));
    }

    @Test
    void aSiteThatIsCutOffRaisesOneAlarmAndItsCalculatedPointsFollowItsBacklog() throws Exception {
        site.device("other", peer.device(1), "site", PLACE, "pollInterval", INTERVAL + "ms");
        site.holding("other", "name,address,expression\nlevel,1,\nsame,,point('level')");
        site.api().put("/devices/building", Map.of("protocol", "calculated")).ok();
        site.points("building", "", "name,expression\ntwice,\"2 * point('meter', 'count')\"")
                .ok();
        List<Map<String, String>> all = List.of(Map.of("device", "*", "point", "*"));
        try (SluiceNode edge = edge(line).launch()) {
            Site.patiently().until(() -> site.history("building", "twice").size() > 3);
            site.api()
                    .put("/alarm-rules/down", Map.of("points", all, "condition", "offline"))
                    .ok();
            site.api()
                    .put("/alarm-rules/silent", Map.of("points", all, "condition", "stale", "for", "8s"))
                    .ok();
            int first = site.history("building", "twice").get(0).get("value").asInt() / 2;

            line.cut();
            Site.patiently()
                    .untilAsserted(() -> assertThat(site.api().all("/alarms"))
                            .singleElement()
                            .asString()
                            .contains("\"site\":\"north\"", "\"count\":7"));
            assertThat(site.latest("building")).containsEntry("twice", "bad");
            int missed = polls.get();
            line.moveTo(TLS_PORT);

            Site.patiently()
                    .untilAsserted(() -> assertThat(site.history("building", "twice"))
                            .map(result -> result.get("value").asInt(-1))
                            .startsWith(IntStream.rangeClosed(first, missed)
                                    .mapToObj(n -> 2 * n)
                                    .toArray(Integer[]::new)));
            Site.patiently()
                    .untilAsserted(() -> assertThat(site.api().all("/alarms"))
                            .singleElement()
                            .asString()
                            .contains("\"cleared\""));
            edge.terminate();
        }
    }

    private void awaitPolls(int more) {
        int goal = polls.get() + more;
        Site.patiently().until(() -> polls.get() >= goal);
    }

    private List<Integer> counted() {
        return site.history("meter", "count").stream()
                .map(value -> value.get("value").asInt())
                .toList();
    }

    @Test
    void withAWrongClockItLosesAndRepeatsNothingThroughLostRepliesACutAndARestart() throws Exception {
        // A read that timed out would take a number with it.
        site.device("meter", peer.device(1), "site", PLACE, "pollInterval", INTERVAL + "ms", "timeout", "20s");
        site.api()
                .put(
                        "/subscriptions/all",
                        Map.of(
                                "points",
                                List.of(Map.of("device", "meter", "point", "count")),
                                "deliveryReliability",
                                "durable"))
                .ok();
        site.api()
                .put("/subscriptions/all/groups/g", Map.of("startFrom", "earliest"))
                .ok();
        try (SluiceNode edge = edge(line).environment(WrongClock.by("-9000d")).launch()) {
            Site.patiently().until(() -> counted().size() > 3);
            line.loseReplies(true);
            awaitPolls(10);
            line.cut();
            line.loseReplies(false);
            awaitPolls(5);
            edge.terminate();
            edge.environment(WrongClock.by("+400d")).launch();
            awaitPolls(25);
            Site.patiently()
                    .until(() -> site.api()
                            .get("/devices/meter")
                            .json()
                            .get("noPoller")
                            .asBoolean());
            int marked = polls.get();
            Instant markedAt = Instant.now();

            line.moveTo(TLS_PORT);

            site.awaitStatus("meter", "online");
            awaitPolls(10);
            List<Integer> all = IntStream.rangeClosed(1, polls.get()).boxed().toList();
            Site.patiently().untilAsserted(() -> assertThat(counted()).startsWith(all.toArray(Integer[]::new)));
            List<Instant> times = site.history("meter", "count").stream()
                    .map(value -> Instant.parse(value.get("at").asString()))
                    .toList();
            assertThat(times.get(marked - 1)).isCloseTo(markedAt, within(1, ChronoUnit.SECONDS));
            assertThat(IntStream.range(marked, all.size())
                            .mapToLong(i -> Duration.between(times.get(i - 1), times.get(i))
                                    .toMillis())
                            .max()
                            .orElseThrow())
                    .isLessThan(5 * INTERVAL);
            JsonNode pulled = site.api()
                    .post("/subscriptions/all/groups/g/pull", Map.of("consumer", "c", "max", 1000))
                    .ok()
                    .json();
            assertThat(pulled.findValues("value").stream().map(JsonNode::asInt))
                    .containsAll(all)
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void twoEdgesShareTheLinksAndOneTakesOverWhenTheOtherDies() throws Exception {
        int proxy = Ports.free();
        Path config = Files.writeString(
                FOLDER.resolve("proxy.conf"),
                "Listen 127.0.0.1\nPort %d\nBasicAuth sluice hush\nLogFile \"%s/proxy.log\"\n"
                        .formatted(proxy, FOLDER));
        try (Counterpart tinyproxy = Counterpart.start("tinyproxy", "-d", "-c", config);
                ModbusPeer second = ModbusPeer.tcp().set(1, HOLDING, 0, 5);
                SluiceNode one = edge(line).launch();
                SluiceNode proxied = edge(line)
                        .environment(Map.of("HTTPS_PROXY", "http://sluice:hush@127.0.0.1:" + proxy))
                        .launch()) {
            site.device("second", second.device(1), "site", PLACE);
            site.holding("second", "name,address\npower,0");
            Site.patiently()
                    .until(() -> sluice.admin().get("/admin/nodes").items().stream()
                                    .filter(node ->
                                            node.at("/leases/links:" + PLACE).asInt(0) == 1)
                                    .count()
                            == 2);

            one.kill();

            second.set(1, HOLDING, 0, 6);
            peer.set(1, HOLDING, 1, 7);

            site.awaitLatest("second", Map.of("power", "6"));
            site.awaitLatest("meter", Map.of("setpoint", "7"));

            assertThat(tinyproxy.process().isAlive()).isTrue();
            assertThat(FOLDER.resolve("proxy.log")).content().contains("CONNECT 127.0.0.1:" + line.port());
            proxied.terminate();
        }
    }

    @Test
    void aWriteThatASlowLineHoldsPastItsDeadlineNeverLands() {
        try (SluiceNode edge = edge(line).launch()) {
            site.awaitStatus("meter", "online");
            line.delay(Duration.ofMillis(250));
            assertThat(Site.outcome(site.write("meter", "setpoint", 1))).isEqualTo("succeeded");

            // The read before a write is the edge's last step before it asks for leave, whose reply then comes too
            // late.
            peer.behave(request -> {
                if (!request.isWrite() && request.address() == 1) {
                    line.delay(Duration.ofMillis(2200));
                }
                return ModbusPeer.Conduct.PROPER;
            });
            String late = site.submit(List.of(Map.of(
                    "device",
                    "meter",
                    "point",
                    "setpoint",
                    "value",
                    2,
                    "expiresAt",
                    Instant.now().plusSeconds(5).toString())));
            assertThat(Site.outcome(site.results(late).get(0))).isEqualTo("expired");
            peer.behave(request -> ModbusPeer.Conduct.PROPER);
            line.delay(Duration.ZERO);

            assertThat(Site.outcome(site.write("meter", "setpoint", 3))).isEqualTo("succeeded");
            assertThat(peer.requests().stream()
                            .filter(ModbusPeer.Request::isWrite)
                            .map(ModbusPeer.Request::count))
                    .containsExactly(1, 3);
            edge.terminate();
        }
    }

    @Test
    void itTrustsNoOtherCertificate() {
        try (SluiceNode edge =
                edge(line).environment(Map.of("SLUICE_HTTP_CA", "")).launch()) {
            Site.patiently().until(() -> edge.output().contains("PKIX"));
            assertThat(polls).hasValue(0);
        }
    }
}
