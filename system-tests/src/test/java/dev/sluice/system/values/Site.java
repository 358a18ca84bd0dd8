package dev.sluice.system.values;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.testing.Api;
import dev.sluice.testing.Customer;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Servers;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.awaitility.core.ConditionFactory;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

/** A new tenant with push devices, and the calls that the tests of values share. */
record Site(Customer customer, Api api) {

    static final Duration PATIENCE = Duration.ofSeconds(90);

    /** The time that tests count from: a whole hour, long enough ago to leave room for a day of values. */
    @SuppressWarnings("TimeInStaticInitializer") // Any recent hour will do.
    static final Instant START = Instant.now().minus(Duration.ofDays(2)).truncatedTo(ChronoUnit.HOURS);

    static Site with(String... devices) {
        return on(Installation.shared().admin(), devices);
    }

    static Site on(Api admin, String... devices) {
        Customer customer = Customer.create(admin);
        for (String device : devices) {
            customer.api().put("/devices/" + device, Map.of("protocol", "push")).ok();
        }
        return new Site(customer, customer.api());
    }

    static Instant at(long second) {
        return START.plusSeconds(second);
    }

    static Map<String, Object> value(String device, String point, Object value, long second) {
        var fields = new HashMap<String, Object>(
                Map.of("device", device, "point", point, "at", at(second).toString()));
        fields.put("value", value);
        return fields;
    }

    /** Values whose number is their second. */
    static List<Map<String, Object>> numbered(String device, String point, int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(n -> value(device, point, n, n))
                .toList();
    }

    static List<Long> range(long from, long to) {
        return LongStream.range(from, to).boxed().toList();
    }

    static List<Long> numbers(Collection<JsonNode> values) {
        return values.stream().map(value -> value.required("value").longValue()).toList();
    }

    static List<Map<String, String>> points(String device, String point) {
        return List.of(Map.of("device", device, "point", point));
    }

    /** Joins maps and further names and values into one body. */
    static Map<String, Object> body(Map<String, ?> base, Object... more) {
        var fields = new HashMap<String, Object>(base);
        for (int i = 0; i < more.length; i += 2) {
            fields.put((String) more[i], more[i + 1]);
        }
        return fields;
    }

    static ConditionFactory eventually() {
        return await().atMost(PATIENCE).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(100));
    }

    void push(List<Map<String, Object>> values) {
        api.post("/values", values).expect(202);
    }

    void push(String device, String point, Object value, long second) {
        push(List.of(value(device, point, value, second)));
    }

    void subscribe(String name, String reliability, Object... settings) {
        api.put(
                        "/subscriptions/" + name,
                        body(Map.of("points", points("*", "*"), "deliveryReliability", reliability), settings))
                .ok();
    }

    String streamKey(String subscription) {
        return api.get("/subscriptions/" + subscription)
                .json()
                .required("streamKey")
                .asString();
    }

    ConsumerGroup group(String subscription, String name, Object... settings) {
        var group = new ConsumerGroup(api, "/subscriptions/" + subscription + "/groups/" + name);
        api.put(group.path(), body(Map.of("startFrom", "earliest"), settings)).ok();
        return group;
    }

    void rule(String name, String condition, Object... settings) {
        api.put("/alarm-rules/" + name, body(Map.of("points", points("*", "*"), "condition", condition), settings))
                .ok();
    }

    List<JsonNode> latest(String device) {
        return api.all("/values/latest?device=" + Api.encode(device));
    }

    List<JsonNode> history(String device, String point) {
        return api.all("/values/history?device=" + Api.encode(device) + "&point=" + Api.encode(point));
    }

    void awaitHistory(String device, String point, List<Long> expected) {
        eventually()
                .untilAsserted(() -> assertThat(numbers(history(device, point))).isEqualTo(expected));
    }

    /** Oldest first. */
    List<JsonNode> alarms() {
        var alarms = new ArrayList<>(api.all("/alarms"));
        Collections.reverse(alarms);
        return alarms;
    }

    /** Waits until every stage has acknowledged all that was pushed, so that what is then absent stays absent. */
    static void awaitDrained(Api admin) {
        Instant since = Instant.now();
        eventually().until(() -> {
            long waited = Duration.between(since, Instant.now()).toMillis();
            return admin.get("/admin/pipeline").items().stream()
                    .allMatch(stage -> stage.required("backlog").longValue()
                                            + stage.required("pending").longValue()
                                    == 0
                            || stage.required("oldestAgeMs").longValue() < waited);
        });
    }

    static void awaitEmptyJournal(Servers servers) {
        eventually().until(() -> servers.figure("SELECT count(*) FROM ingest_journal") == 0);
    }

    /** Returns the keys of the four shards' hashes. */
    static List<String> awaitCompleteLatestHashes(Servers servers) {
        return eventually()
                .until(
                        () -> servers.onRedis(redis -> redis.keys("*/latest").stream()
                                .filter(key -> redis.hexists(key, "complete"))
                                .toList()),
                        keys -> keys.size() == 4);
    }

    /** Keeps a subscription from being saved or restored, until the connection is rolled back. */
    static Connection holdSaves(Servers servers, String stream) throws SQLException {
        return servers.hold(
                "SELECT FROM point_subscriptions WHERE id = " + subscriptionIdOf(stream) + " FOR NO KEY UPDATE");
    }

    static long subscriptionIdOf(String stream) {
        return Long.parseLong(stream.replaceAll("\\D", ""));
    }

    /** Summed over the shards. */
    long stageFigure(String stage, String figure) {
        return customer.admin().get("/admin/pipeline").items().stream()
                .filter(item -> item.required("stage").asString().equals(stage))
                .mapToLong(item -> item.required(figure).longValue())
                .sum();
    }

    void awaitDrained() {
        awaitDrained(customer.admin());
    }

    /** In the shared installation, as is {@link #settle}. */
    long pointId(String point) {
        return Installation.shared()
                .servers()
                .jdbc()
                .sql("""
                SELECT p.id FROM points p JOIN devices d ON d.id = p.device_id JOIN tenants t ON t.id = d.tenant_id
                WHERE t.name = ? AND p.name = ?""")
                .params(customer.name(), point)
                .query(Long.class)
                .single();
    }

    /** Brings the compactor's turn forward, and returns how many values the point's blocks then hold. */
    long settle(String point) {
        awaitDrained();
        JdbcClient jdbc = Installation.shared().servers().jdbc();
        long band = pointId(point) >> 7;
        jdbc.sql(
                        "UPDATE history_staged SET settle_by = now() WHERE id IN (SELECT id FROM history_staged WHERE band = ? FOR UPDATE SKIP LOCKED)")
                .param(band)
                .update();
        eventually()
                .until(() -> jdbc.sql("SELECT count(*) FROM history_staged WHERE band = ? AND settle_by <= now()")
                                .param(band)
                                .query(Long.class)
                                .single()
                        == 0);
        return jdbc.sql("SELECT sum(count) FROM history_blocks WHERE point_id = ?")
                .param(pointId(point))
                .query(Long.class)
                .single();
    }
}
