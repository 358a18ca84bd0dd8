package dev.sluice.iot.device.question;

import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.Durations;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.DeviceDefinition;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Asks a poller, and waits for its answer. */
@Service
public class Questions {

    /** Long enough for a new device to be leased, or a dead poller's devices to be taken over. */
    private static final Duration UNTIL_TAKEN = Duration.ofSeconds(15);

    private static final Duration UNTIL_ANSWERED = Duration.ofMinutes(3);
    private static final int MOST_OPEN = 8;

    private record Progress(boolean taken, @Nullable String answer) {}

    private final JdbcClient jdbc;
    private final JsonMapper json;

    Questions(JdbcClient jdbc, JsonMapper json) {
        this.jdbc = jdbc;
        this.json = json;
    }

    public JsonNode testRead(Device device, Map<String, @Nullable Object> request) {
        return about(device, Question.Kind.TEST_READ, request);
    }

    /** Point-list rows for what the device has beyond its present list. */
    public JsonNode discoverPoints(Device device) {
        return about(device, Question.Kind.DISCOVER_POINTS, Map.of());
    }

    public JsonNode discoverDevices(String site, String protocol, Map<String, @Nullable Object> request) {
        return ask(Question.Kind.DISCOVER_DEVICES, site, protocol, null, request);
    }

    private JsonNode about(Device device, Question.Kind kind, Object request) {
        DeviceDefinition definition = device.definition();
        if (!definition.polled() || !definition.enabled()) {
            throw Problem.conflict("Sluice does not connect to a "
                    + (definition.polled() ? "disabled" : definition.protocol()) + " device.");
        }
        return ask(kind, definition.site(), definition.protocol(), device.id().value(), request);
    }

    private JsonNode ask(Question.Kind kind, String site, String protocol, @Nullable Long device, Object request) {
        jdbc.sql("DELETE FROM poller_questions WHERE expires_at < now()").update();
        long id = jdbc.sql("""
                INSERT INTO poller_questions (kind, site, protocol, device_id, body, expires_at)
                SELECT :kind, :site, :protocol, :device::bigint, :body, now() + make_interval(secs => :seconds)
                WHERE (SELECT count(*) FROM poller_questions WHERE device_id IS NOT DISTINCT FROM :device::bigint) < :most
                RETURNING id""")
                .param("kind", kind.name())
                .param("site", site)
                .param("protocol", protocol)
                .param("device", device)
                .param("body", json.writeValueAsString(request))
                .param("seconds", UNTIL_ANSWERED.toSeconds())
                .param("most", MOST_OPEN)
                .query(Long.class)
                .optional()
                .orElseThrow(() -> Problem.of(429, "device-busy", MOST_OPEN + " such requests are already waiting.")
                        .retryAfter(Duration.ofSeconds(2)));
        try {
            return json.readValue(awaitAnswer(id, site), Question.Answer.class).orThrow();
        } finally {
            jdbc.sql("DELETE FROM poller_questions WHERE id = ?").param(id).update();
        }
    }

    private String awaitAnswer(long id, String site) {
        long start = System.nanoTime();
        while (true) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
            Progress progress = jdbc.sql("SELECT taken, answer FROM poller_questions WHERE id = ?")
                    .param(id)
                    .query((row, n) -> new Progress(row.getBoolean(1), row.getString(2)))
                    .optional()
                    .orElseThrow(() -> Problem.conflict("The device was deleted meanwhile."));
            if (progress.answer() != null) {
                return progress.answer();
            }
            long waited = System.nanoTime() - start;
            if (!progress.taken() && waited > UNTIL_TAKEN.toNanos()) {
                throw Problem.unavailable("No poller of the site " + Problem.quote(site)
                        + " took the request. Is an edge, or a node with the poller role, running there?");
            }
            if (waited > UNTIL_ANSWERED.minusSeconds(1).toNanos()) {
                throw Problem.of(
                        504,
                        "device-timeout",
                        "The poller did not finish within " + Durations.format(UNTIL_ANSWERED) + ".");
            }
        }
    }
}
