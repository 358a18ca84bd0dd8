package dev.sluice.system.values;

import dev.sluice.testing.Servers;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Counts the statements that PostgreSQL runs, with its own pg_stat_statements. */
record StatementCounter(JdbcClient jdbc) {

    /** Restarts PostgreSQL, so it comes before any node starts. */
    static StatementCounter install(Servers servers) {
        JdbcClient jdbc = servers.jdbc();
        jdbc.sql("ALTER SYSTEM SET shared_preload_libraries = 'pg_stat_statements'")
                .update();
        servers.postgres().stop();
        servers.postgres().start();
        // Flyway wants the default schema empty.
        jdbc.sql("CREATE SCHEMA counting; CREATE EXTENSION pg_stat_statements SCHEMA counting")
                .update();
        return new StatementCounter(jdbc);
    }

    void reset() {
        jdbc.sql("SELECT counting.pg_stat_statements_reset()").query().listOfRows();
    }

    /** Since the last reset, of those that the regular expression finds. */
    long count(String pattern) {
        return jdbc.sql("SELECT coalesce(sum(calls), 0) FROM counting.pg_stat_statements WHERE query ~ ?")
                .param(pattern)
                .query(Long.class)
                .single();
    }
}
