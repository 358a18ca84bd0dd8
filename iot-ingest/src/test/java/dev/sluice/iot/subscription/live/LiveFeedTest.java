package dev.sluice.iot.subscription.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.budget.Allowance;
import dev.sluice.iot.value.Samples;
import dev.sluice.iot.value.Value;
import dev.sluice.iot.value.ValueJson;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LiveFeedTest {
    private static final TenantId TENANT = new TenantId(1);

    private final Allowance feeds = new Allowance("memory-budget", Long::toString, 2000, tenant -> 1000);
    private final Allowance events = new Allowance("memory-budget", Long::toString, 2000, tenant -> 1000);
    private final LiveFeed feed = new LiveFeed(feeds.claim(TENANT));
    private final LiveFeed.Client client = feed.new Client(events.claim(TENANT));
    private final AtomicBoolean finished = new AtomicBoolean();

    @BeforeEach
    void join() {
        client.join(() -> {}, () -> finished.set(true));
        assertThat(ValueJson.read(client.poll())).isEmpty();
    }

    @Test
    void aClientThatLagsHoldsNothingAndGetsOneEventWithTheNewestOfEachPoint() {
        publish(value("a", 1), value("b", 1));
        publish(value("a", 3));
        publish(value("a", 2));
        assertThat(events.total()).isZero();

        assertThat(ValueJson.read(client.poll())).containsExactly(value("a", 3), value("b", 1));
        assertThat(client.poll()).isNull();

        publish(value("b", 2));
        assertThat(ValueJson.read(client.poll())).containsExactly(value("b", 2));
    }

    @Test
    void anEventWaitsForRoomAndIsNotLost() {
        events.add(TENANT, 1000);
        publish(value("a", 1));
        assertThat(client.poll()).isNull();

        events.add(TENANT, -1000);
        assertThat(ValueJson.read(client.poll())).containsExactly(value("a", 1));
    }

    @Test
    void aFeedThatOutgrowsItsMemoryEndsItsClientsAndSaysWhyToTheNext() {
        publish(value("a", 1), value("b", 1), value("c", 1), value("d", 1));

        assertThat(finished).isTrue();
        assertThat(feeds.total()).isZero();
        assertThatThrownBy(() -> feed.refresh(List.of())).hasMessageContaining("at most 1000");
    }

    private void publish(Value... values) {
        feed.update(ValueJson.write(List.of(values)));
    }

    private static Value value(String point, long at) {
        return Value.of("meter", point, Samples.good(at, at));
    }
}
