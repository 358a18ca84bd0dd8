package dev.sluice.core.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Servers;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ReloadingCacheTest {
    private final String topic = UUID.randomUUID().toString();
    private final ConfigVersions here = new ConfigVersions(Servers.shared().jdbc(), () -> false);
    private final ConfigVersions elsewhere = new ConfigVersions(Servers.shared().jdbc(), () -> false);
    private final AtomicInteger loads = new AtomicInteger();

    @Test
    void itReloadsOnlyAfterAChangeAndAtOnceAfterALocalOne() {
        ReloadingCache<Integer> cache = here.cache(topic, loads::incrementAndGet);
        here.refreshCaches();
        here.refreshCaches();
        assertThat(cache.get()).isEqualTo(1);

        here.bump(topic);
        assertThat(cache.get()).isEqualTo(2);

        elsewhere.bump(topic);
        assertThat(cache.get()).isEqualTo(2);
        here.refreshCaches();
        assertThat(cache.get()).isEqualTo(3);
    }

    @Test
    void aFailedReloadKeepsTheOldSettingsAndIsTriedAgain() {
        ReloadingCache<Integer> cache = here.cache(topic, () -> {
            if (loads.incrementAndGet() == 2) {
                throw new IllegalStateException("broken");
            }
            return loads.get();
        });
        assertThat(cache.get()).isEqualTo(1);

        here.bump(topic);

        assertThat(cache.get()).isEqualTo(1);
        here.refreshCaches();
        assertThat(cache.get()).isEqualTo(3);
    }
}
