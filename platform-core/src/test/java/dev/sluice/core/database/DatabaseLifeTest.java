package dev.sluice.core.database;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.Servers;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;

class DatabaseLifeTest {

    private final JdbcClient jdbc = Servers.shared().jdbc();

    @Test
    void aLifeLastsUntilItsRowOrASequenceIsRestored() {
        long first = number("SELECT current_life()");
        long issued = number("SELECT nextval('points_id_seq')");
        assertThat(number("SELECT current_life()")).isEqualTo(first).isLessThan(issued);

        number("SELECT setval('points_id_seq', 7)");
        long second = number("SELECT current_life()");
        assertThat(number("SELECT nextval('points_id_seq')"))
                .isGreaterThan(second)
                .isGreaterThan(issued)
                .isLessThan(1L << 53);

        jdbc.sql("WITH copy AS (DELETE FROM database_life RETURNING *) INSERT INTO database_life TABLE copy")
                .update();
        assertThat(number("SELECT current_life()")).isGreaterThan(second);
    }

    private long number(String query) {
        return jdbc.sql(query).query(Long.class).single();
    }
}
