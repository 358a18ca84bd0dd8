package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Api;
import dev.sluice.testing.HttpTarget;
import dev.sluice.testing.Installation;
import dev.sluice.testing.Response;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** A schedule is made due by moving its next time in the database, as a wait would. */
class SchedulesIT {
    @AutoClose
    private final HttpTarget target = new HttpTarget();

    private final Bulk bulk = Bulk.to(target, Map.of());

    @Test
    void aFiringMakesOneGroupAndAReplyCanBeSentBack() {
        Response saved = save(bulk.api(), "").ok();
        assertThat(saved.json().get("nextTimes")).hasSize(5);
        assertThat(bulk.api().put("/schedules/night", saved.body()).ok().body()).isEqualTo(saved.body());

        groupOf(fire("1 second")).awaitAllSucceeded();
        assertThat(target.calls())
                .singleElement()
                .matches(call -> call.body().contains("{\"to\":16.10000000000000000001}"));
        assertThat(read().get("nextAt")).isEqualTo(saved.json().get("nextAt"));
    }

    @Test
    void aRunThatIsOverdueOrWouldOverlapIsSkippedAndOneThatIsHeldUpExpires() {
        save(bulk.api(), ", 'expireAfter': '8s'").ok();
        assertThat(fire("8 hours").get("reason").asString()).contains("overdue");

        bulk.limit(Map.of("paused", true));
        Group held = groupOf(fire("0 seconds"));
        assertThat(fire("0 seconds").get("reason").asString()).isEqualTo("The last run has not ended.");
        bulk.api().post("/schedules/night/run").expect(409);
        Instant expiresAt = Instant.parse(held.read().get("expiresAt").asString());
        Bulk.eventually(() -> Instant.now().isAfter(expiresAt));
        bulk.limit(Map.of("paused", false));

        assertThat(held.outcomes()).singleElement().asString().startsWith("expired");
        assertThat(target.calls()).isEmpty();
        bulk.accepted(bulk.api().post("/schedules/night/run")).awaitAllSucceeded();
    }

    @Test
    void aScheduleNeedsItsActionsScopesAndStopsWhenItsTenantLosesTheAction() {
        Map<String, ?> write = Map.of(
                "action",
                "point-write",
                "cron",
                "0 0 29 2 *",
                "timeZone",
                "UTC",
                "items",
                List.of(Map.of("device", "d", "point", "p", "value", 1)));
        Api weak = bulk.customer().withScopes("read", "configure", "submit");
        weak.put("/schedules/setback", write).expect(403);
        bulk.api().put("/schedules/setback", write).ok();
        weak.post("/schedules/setback/run").expect(403);
        save(bulk.customer().withScopes("read", "configure"), "").expect(403);

        save(weak, "").ok();
        bulk.register(target.url(), Map.of("tenants", List.of())).ok();
        bulk.register(target.url(), Map.of()).ok();
        assertThat(read().get("enabled").asBoolean()).isFalse();
        assertThat(read().get("stoppedBecause").asString()).contains("no longer");
    }

    @Test
    void itemsAreCheckedWhenSavedAndAgainWhenRun() {
        save(bulk.api(), "").ok();
        bulk.register(target.url(), Map.of("itemSchema", Map.of("required", List.of("id"))))
                .ok();

        assertThat(save(bulk.api(), "").expect(400).detail()).startsWith("line 1, id");
        assertThat(fire("1 second").get("reason").asString()).startsWith("line 1, id");
    }

    private Response save(Api api, String more) {
        return api.put(
                "/schedules/night",
                "{'action': '%s', 'cron': '0 22 29 2 *', 'timeZone': 'Europe/Berlin', 'items': [{'to': 16.10000000000000000001}]%s}"
                        .formatted(bulk.action(), more)
                        .replace('\'', '"'));
    }

    private JsonNode read() {
        return bulk.api().get("/schedules/night").ok().json();
    }

    private JsonNode fire(String ago) {
        int before = read().get("runs").size();
        Installation.shared()
                .servers()
                .jdbc()
                .sql("UPDATE schedules SET next_at = now() - ?::interval WHERE action = ?")
                .params(ago, bulk.action())
                .update();
        Bulk.eventually(() -> read().get("runs").size() > before);
        return read().at("/runs/0");
    }

    private Group groupOf(JsonNode run) {
        return new Group(bulk.api(), run.get("taskGroupId").asString());
    }
}
