package dev.sluice.system.devices;

import static dev.sluice.testing.ModbusPeer.HOLDING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Customer;
import dev.sluice.testing.ModbusPeer;
import dev.sluice.testing.ModbusPeer.Conduct;
import dev.sluice.testing.ModbusPeer.Request;
import dev.sluice.testing.Servers;
import dev.sluice.testing.SluiceNode;
import java.io.IOException;
import java.sql.ResultSet;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Faults among an api node, a node for the other roles, and two pollers. Each read of the counter gives a new number. */
class PollerDrill {

    private static Servers servers;
    private static SluiceNode api;
    private static SluiceNode rest;
    private static List<SluiceNode> pollers;

    private final ModbusPeer peer = ModbusPeer.tcp();
    private final AtomicInteger served = new AtomicInteger();
    private Site site;

    @BeforeAll
    static void startCluster() {
        servers = Servers.start();
        api = SluiceNode.serving(servers).roles("api").launch();
        rest = SluiceNode.serving(servers).roles("worker,coordinator,pipeline").launch();
        pollers = Stream.generate(
                        () -> SluiceNode.serving(servers).roles("poller").launch())
                .limit(2)
                .toList();
        Stream.concat(Stream.of(api, rest), pollers.stream()).forEach(SluiceNode::awaitReady);
    }

    @AfterAll
    static void stopCluster() {
        Stream.concat(Stream.of(api, rest), pollers.stream()).forEach(SluiceNode::close);
        servers.close();
    }

    @BeforeEach
    void createTenant() {
        site = new Site(Customer.create(api.admin()));
    }

    @AfterEach
    void close() throws IOException {
        pollers.forEach(SluiceNode::thaw);
        site.close();
        peer.close();
    }

    @Test
    void aMinuteWithoutRedisLeavesNoHoleEvenAcrossARestartWithoutPostgres() {
        SluiceNode poller = countOnSomePoller();
        servers.redis().stop();
        Instant back = Instant.now().plusSeconds(60);
        awaitMorePolls(40);
        servers.postgres().stop();
        awaitMorePolls(10);

        poller.terminate();
        poller.launch();

        awaitMorePolls(20);
        servers.postgres().start();
        Site.patiently().until(() -> Instant.now().isAfter(back));
        servers.redis().start();
        assertHistoryHasEveryNumber();
    }

    @Test
    void restartingTheApiLeavesNoHole() {
        countOnSomePoller();
        int before = served.get();

        api.terminate();
        api.start();

        assertThat(served.get()).isGreaterThan(before + 5);
        assertHistoryHasEveryNumber();
    }

    @Test
    void theOtherPollerTakesOverWithinFifteenSecondsAndFinishesAWriteInOrder() {
        SluiceNode owner = setpointOnSomePoller();
        var crashed = new CompletableFuture<Instant>();
        var resumed = new CompletableFuture<Instant>();
        peer.behave(request -> {
            if (crashed.isDone()) {
                resumed.complete(Instant.now());
            } else if (request.isWrite()) {
                owner.kill();
                crashed.complete(Instant.now());
            }
            return Conduct.PROPER;
        });
        String lower = submit(16);
        Site.patiently().until(crashed::isDone);

        String restore = submit(22);

        assertThat(site.results(restore)).map(Site::outcome).containsExactly("succeeded");
        assertThat(site.results(lower).get(0).at("/response/previous").asDouble())
                .isEqualTo(21.5);
        assertThat(written()).startsWith(160).endsWith(220);
        assertThat(Duration.between(crashed.join(), resumed.join())).isLessThan(Duration.ofSeconds(15));
        owner.start();
    }

    @Test
    void aPollerThatThawsHoldsBackTheWriteThatItWasAboutToSend() {
        SluiceNode owner = setpointOnSomePoller();
        var frozen = new AtomicBoolean();
        // The scale factor is read once more between moving the mark and sending.
        peer.behave(request -> {
            if (!frozen.get()
                    && servers.jdbc()
                            .sql("SELECT FROM point_writes WHERE status = 'pending' AND busy_until IS NOT NULL")
                            .query(ResultSet::next)) {
                owner.freeze();
                frozen.set(true);
            }
            return Conduct.PROPER;
        });
        submit(16);
        Site.patiently().until(frozen::get);
        assertThat(written()).isEmpty();
        assertThat(site.results(submit(22))).map(Site::outcome).containsExactly("succeeded");

        owner.thaw();

        Site.patiently().until(() -> peer.openConnections() == 1);
        assertThat(written()).endsWith(220);
    }

    @ParameterizedTest
    @CsvSource({"cancel,cancelled", "pause,pending"})
    void writesStopAndTheirResultsMatchTheRegistersThoughTheWorkerHasDied(String verb, String others) {
        Setpoints group = new Setpoints(site, peer);
        group.answer(10);
        Site.patiently().until(() -> servers.figure("SELECT count(*) FROM point_writes WHERE status = 'pending'") > 30);
        rest.kill();
        group.answer(30);

        group.control(verb);
        group.answerAll();
        rest.start();

        group.awaitResults(41, others);
        group.assertNoneLeftAfter(41);
    }

    private SluiceNode countOnSomePoller() {
        peer.behave(request -> {
            peer.set(1, HOLDING, 0, served.incrementAndGet());
            return Conduct.PROPER;
        });
        site.device("meter", peer.device(1), "pollInterval", "200ms", "timeout", "20s");
        site.holding("meter", "name,address\ncounter,0");
        site.awaitStatus("meter", "online");
        return owner();
    }

    private SluiceNode setpointOnSomePoller() {
        site.device("meter", peer.set(1, HOLDING, 0, 215, -1).device(1), "pollInterval", "1h", "timeout", "2s");
        site.holding("meter", "name,address,scaleFactorAddress,writable\nsetpoint,0,1,true");
        site.awaitStatus("meter", "online");
        return owner();
    }

    /** A node's name holds its process id. */
    private SluiceNode owner() {
        String owner = servers.jdbc()
                .sql("SELECT owner FROM leases WHERE key LIKE '%:' || ?")
                .param(peer.device(1).get("port").toString())
                .query(String.class)
                .single();
        return pollers.stream()
                .filter(poller -> owner.contains("-" + poller.process().pid() + "-"))
                .findFirst()
                .orElseThrow();
    }

    private String submit(int value) {
        return site.submit(List.of(Map.of("device", "meter", "point", "setpoint", "value", value)));
    }

    private List<Integer> written() {
        return peer.requests().stream()
                .filter(Request::isWrite)
                .map(Request::count)
                .toList();
    }

    private void awaitMorePolls(int count) {
        int goal = served.get() + count;
        Site.patiently().until(() -> served.get() >= goal);
    }

    private void assertHistoryHasEveryNumber() {
        List<Integer> numbers = IntStream.rangeClosed(1, served.get()).boxed().toList();
        Site.patiently()
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(site.history("meter", "counter"))
                        .map(value -> value.get("value").asInt())
                        .containsAll(numbers));
    }
}
