package dev.sluice.system.values;

import static dev.sluice.system.values.Site.numbers;
import static dev.sluice.system.values.Site.points;
import static dev.sluice.system.values.Site.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Events;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SharingIT {

    private final Site owner = Site.with("main");
    private final Site guest = Site.with("main");
    private final String shared = owner.customer().name() + ":main";

    private void shareWith(List<String> tenants) {
        owner.customer()
                .admin()
                .put("/devices/main", Map.of("protocol", "push", "sharedWith", tenants))
                .ok();
    }

    @Test
    void aGuestCanSubscribeReadHistoryAndSetAlarmsButNotPush() {
        shareWith(List.of(guest.customer().name()));
        guest.subscribe("all", "both", "points", points(shared, "*"));
        ConsumerGroup group = guest.group("all", "g");
        guest.rule("high", "above", "threshold", 5);

        try (Events live = guest.api().events("/subscriptions/all/live")) {
            owner.push("main", "kw", 9, 1);
            assertThat(live.awaitEvent(event -> !event.isEmpty())
                            .at("/0/device")
                            .asString())
                    .isEqualTo(shared);
        }

        assertThat(group.consume(1)).isEqualTo(guest.latest(shared)).hasSize(1);
        guest.awaitDrained();
        assertThat(numbers(guest.history(shared, "kw"))).containsExactly(9L);
        assertThat(guest.alarms())
                .extracting(alarm -> alarm.required("device").asString())
                .containsExactly(shared);
        assertThat(owner.alarms()).isEmpty();
        assertThat(guest.latest("main")).isEmpty();
        assertThat(guest.api()
                        .post("/values", List.of(value(shared, "kw", 1, 2)))
                        .expect(400)
                        .detail())
                .contains("reading only");
    }

    @Test
    void withoutAShareOrAfterItEndsAnotherTenantGetsNothing() {
        guest.subscribe("all", "durable");
        ConsumerGroup group = guest.group("all", "g");
        guest.rule("high", "above", "threshold", 5);
        owner.push("main", "kw", 6, 1);
        owner.awaitDrained();
        shareWith(List.of(guest.customer().name()));
        owner.push("main", "kw", 7, 2);
        owner.awaitDrained();

        shareWith(List.of());
        owner.push("main", "kw", 8, 3);
        owner.awaitDrained();

        assertThat(numbers(ConsumerGroup.valuesOf(group.available()))).containsExactly(7L);
        assertThat(guest.alarms())
                .extracting(alarm -> alarm.required("state").asString())
                .containsExactly("cleared");
        guest.api().get("/values/latest?device=" + shared).expect(404);
        guest.api().get("/values/history?point=kw&device=" + shared).expect(404);
        owner.api()
                .get("/alarms/" + guest.alarms().get(0).required("id").asString())
                .expect(404);
    }
}
