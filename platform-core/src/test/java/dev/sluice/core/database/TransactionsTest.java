package dev.sluice.core.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import dev.sluice.core.problem.Outages;
import dev.sluice.testing.Servers;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

class TransactionsTest {
    @AutoClose
    private final HikariDataSource pool = poolOfOne();

    private final JdbcTemplate jdbc = new JdbcTemplate(pool);
    private final TransactionTemplate transaction = new TransactionTemplate(new Transactions(pool));

    @Test
    void aConnectionThatBreaksInATransactionIsAnOutage() {
        Throwable failure = catchThrowable(() -> transaction.executeWithoutResult(
                status -> jdbc.execute("SELECT pg_terminate_backend(pg_backend_pid())")));

        assertThat(Outages.dependency(failure)).contains("PostgreSQL");
    }

    @Test
    void anyOtherFailureIsRolledBack() {
        jdbc.execute("CREATE TEMPORARY TABLE numbers (number int)");

        Throwable failure = catchThrowable(() -> transaction.executeWithoutResult(status -> {
            jdbc.execute("INSERT INTO numbers VALUES (1)");
            throw new IllegalStateException("refused");
        }));

        assertThat(failure).hasMessage("refused");
        assertThat(jdbc.queryForList("SELECT number FROM numbers")).isEmpty();
    }

    private static HikariDataSource poolOfOne() {
        HikariDataSource pool = new HikariDataSource();
        pool.setDataSource(Servers.shared().dataSource());
        pool.setMaximumPoolSize(1);
        return pool;
    }
}
