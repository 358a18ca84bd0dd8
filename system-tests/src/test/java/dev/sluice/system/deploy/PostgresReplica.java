package dev.sluice.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.local.LocalPostgres;
import dev.sluice.local.Ports;
import dev.sluice.local.Server;
import dev.sluice.system.Project;
import dev.sluice.testing.Programs;
import dev.sluice.testing.Relay;
import dev.sluice.testing.Scratch;
import dev.sluice.testing.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** A streaming replica, which a test can hold back and promote. */
final class PostgresReplica implements AutoCloseable {

    private final Relay link;
    private final LocalPostgres server;

    PostgresReplica(Server primary) {
        link = new Relay(primary.port());
        Path home = Scratch.folder();
        ProcessBuilder copy = new ProcessBuilder(
                Project.program("pg_basebackup").toString(),
                "--host=127.0.0.1",
                "--port=" + link.port(),
                "--username=" + LocalPostgres.USER,
                "--checkpoint=fast",
                "--no-sync",
                "--write-recovery-conf",
                "--pgdata=" + home.resolve("data"));
        copy.environment().put("PGPASSWORD", primary.password());
        Programs.run(copy);
        server = new LocalPostgres(home, Ports.free(), primary.password(), false);
        server.start();
    }

    int port() {
        return server.port();
    }

    JdbcClient jdbc() {
        return JdbcClient.create(
                new DriverManagerDataSource(LocalPostgres.jdbcUrl(port()), LocalPostgres.USER, server.password()));
    }

    /** Waits until it has all that the primary has now. */
    void catchUpWith(Servers primary) {
        String position = primary.jdbc()
                .sql("SELECT pg_current_wal_lsn()::text")
                .query(String.class)
                .single();
        await().atMost(Duration.ofMinutes(1))
                .until(() -> jdbc().sql("SELECT pg_last_wal_replay_lsn() >= ?::pg_lsn")
                        .param(position)
                        .query(Boolean.class)
                        .single());
    }

    void fallBehind() {
        link.cut();
    }

    void promote() {
        assertThat(jdbc().sql("SELECT pg_promote()").query(Boolean.class).single())
                .isTrue();
    }

    @Override
    public void close() throws IOException {
        link.close();
        server.crash();
    }
}
