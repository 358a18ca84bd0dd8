package dev.sluice.core.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.sluice.local.LocalPostgres;
import dev.sluice.testing.Relay;
import dev.sluice.testing.Servers;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ConnectionsTest {

    /** By its end, a pool that kept trying would rest for 5 seconds between attempts. */
    private static final Duration REST_OF_THE_OUTAGE = Duration.ofSeconds(4);

    private final Servers servers = Servers.shared();

    @Test
    void aReservedConnectionIsThereForTheFirstWhoAsksAfterAnOutage() throws Exception {
        try (Relay line = new Relay(servers.postgres().port());
                HikariDataSource pool = poolThrough(line);
                HikariDataSource reserved = Connections.of(pool).reserve("test", Duration.ofSeconds(2))) {
            line.cut();
            assertThatThrownBy(reserved::getConnection).isInstanceOf(SQLException.class);
            Thread.sleep(REST_OF_THE_OUTAGE.toMillis());

            line.moveTo(servers.postgres().port());

            try (Connection connection = reserved.getConnection()) {
                assertThat(connection.isValid(0)).isTrue();
            }
        }
    }

    private HikariDataSource poolThrough(Relay line) {
        var pool = new HikariDataSource();
        pool.setJdbcUrl(LocalPostgres.jdbcUrl(line.port()));
        pool.setUsername(LocalPostgres.USER);
        pool.setPassword(servers.postgres().password());
        Connections.installIn(pool);
        return pool;
    }
}
