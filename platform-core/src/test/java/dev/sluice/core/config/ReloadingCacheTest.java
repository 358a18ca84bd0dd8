package dev.sluice.core.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.sluice.testing.Servers;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

class ReloadingCacheTest {
    private static final DataSource DATABASE = Servers.shared().dataSource();

    private final TransactionTemplate transaction = new TransactionTemplate(new DataSourceTransactionManager(DATABASE));
    private final String topic = UUID.randomUUID().toString();

    @AutoClose
    private final ConfigVersions here = versions();

    @AutoClose
    private final ConfigVersions elsewhere = versions();

    private final AtomicInteger loads = new AtomicInteger();

    @Test
    void itReloadsOnlyAfterAChangeAndAtOnceAfterALocalOne() {
        ReloadingCache<Integer> cache = here.cache(topic, jdbc -> loads.incrementAndGet());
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
        ReloadingCache<Integer> cache = here.cache(topic, jdbc -> {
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

    @Test
    void aCacheIsToldWhichRowsChangedOrElseThatAnyMayHave() {
        ReloadingCache<Optional<Set<Long>>> cache = here.cache(Set.of(topic), (jdbc, changes) -> changes.of(topic));
        assertThat(cache.get()).isEmpty();

        change(1, 2);
        change(2, 3);
        transaction.executeWithoutResult(status -> {
            elsewhere.changed(topic, 9);
            status.setRollbackOnly();
        });
        assertThat(cache.fresh()).contains(Set.of(1L, 2L, 3L));

        change(4);
        assertThat(cache.fresh()).contains(Set.of(4L));

        // As a node of an earlier release does.
        elsewhere.bump(topic);
        change(5);
        assertThat(cache.fresh()).isEmpty();
    }

    @Test
    void aCacheNeverTakesInWhatItsCallerHasYetToCommit() {
        ReloadingCache<Long> cache =
                here.cache(topic, jdbc -> Versions.read(jdbc).of(topic));
        transaction.executeWithoutResult(status -> {
            here.bump(topic);
            assertThat(cache.fresh()).isZero();
        });
        assertThat(cache.get()).isOne();
    }

    private void change(long... ids) {
        transaction.executeWithoutResult(status -> LongStream.of(ids).forEach(id -> elsewhere.changed(topic, id)));
    }

    private static ConfigVersions versions() {
        var reserved = new HikariDataSource();
        reserved.setDataSource(DATABASE);
        return new ConfigVersions(JdbcClient.create(DATABASE), reserved, () -> false);
    }
}
