package dev.sluice.system.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Api;
import dev.sluice.testing.HttpTarget;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A resource that only a source loads. */
class SourceLimitsIT {
    @AutoClose
    private final HttpTarget target = new HttpTarget();

    @AutoClose
    private final HttpTarget pages = new HttpTarget();

    private final Bulk bulk = Bulk.to(target, Map.of());
    private final Api admin = bulk.customer().admin();
    private final String source = bulk.action() + "-in";
    private final String resource = "/admin/resources/" + source;

    @BeforeEach
    void register() {
        List<String> tenants = List.of(bulk.customer().name());
        admin.put(
                        "/admin/sources/" + source,
                        Map.of("type", "rest", "tenants", tenants, "url", pages.url(), "itemsFrom", ""))
                .ok();
    }

    @Test
    void aPauseThatItAsksForLastsADayAtMostAndAnAdminCanEndIt() {
        pages.behave(call -> pages.calls().size() == 1
                ? new HttpTarget.Answer(429, Map.of("Retry-After", "2592000"), "")
                : HttpTarget.Answer.json(200, "[{'n': 1}]"));

        Group group =
                bulk.accepted(bulk.api().post("/task-groups?source=" + source + "&action=" + bulk.action(), Map.of()));

        Bulk.eventually(() -> !pauseEnds().isEmpty());
        assertThat(Duration.between(Instant.now(), pauseEnds().get(0)))
                .isBetween(Duration.ofHours(23), Duration.ofHours(25));
        admin.post(resource + "/release").ok();
        group.awaitAllSucceeded();
        assertThat(target.calls()).hasSize(1);
    }

    @Test
    void itCanBePausedAndItsLimitsCannotBeDeleted() {
        assertThat(admin.post(resource + "/pause").ok().json().get("paused").asBoolean())
                .isTrue();

        assertThat(admin.delete(resource).expect(409).detail()).contains("The source", source);

        admin.delete("/admin/sources/" + source).ok();
        admin.delete(resource).ok();
    }

    private List<Instant> pauseEnds() {
        return admin.all("/admin/pauses").stream()
                .filter(pause -> pause.get("resourceKey").asString().equals(source))
                .map(pause -> Instant.parse(pause.get("until").asString()))
                .toList();
    }
}
