package dev.sluice.testing;

import dev.sluice.local.LocalPostgres;
import dev.sluice.local.LocalRedis;
import dev.sluice.local.Ports;
import dev.sluice.local.Secrets;
import dev.sluice.local.Server;
import io.lettuce.core.RedisClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.testcontainers.DockerClientFactory;

/**
 * An empty PostgreSQL and Redis: in containers where Docker answers, otherwise local processes. Set
 * {@code SLUICE_TEST_SERVERS=local} to leave Docker alone.
 */
public final class Servers implements AutoCloseable {
    private static @Nullable Servers shared;

    private final Path folder = Scratch.folder();
    private final Server postgres;
    private final Server redis;

    private Servers(boolean docker) {
        postgres = docker
                ? ContainerServer.postgres(Secrets.random())
                : new LocalPostgres(folder.resolve("postgres"), Ports.free(), Secrets.random(), false);
        redis = docker
                ? ContainerServer.redis(Secrets.random())
                : new LocalRedis(folder.resolve("redis"), Ports.free(), Secrets.random(), false);
        redis.start();
        postgres.start();
    }

    public static Servers start() {
        return new Servers(dockerAnswers());
    }

    /** Never in containers, for drills that copy or replicate them. */
    public static Servers startLocal() {
        return new Servers(false);
    }

    /** One migrated pair for a module's tests, which must leave it running. */
    public static synchronized Servers shared() {
        if (shared == null) {
            shared = start();
            Scratch.closeAtExit(shared);
            Flyway.configure().dataSource(shared.dataSource()).load().migrate();
        }
        return shared;
    }

    public Server postgres() {
        return postgres;
    }

    public Server redis() {
        return redis;
    }

    public String jdbcUrl() {
        return LocalPostgres.jdbcUrl(postgres.port());
    }

    /** Unpooled, so it survives restarts. */
    public DataSource dataSource() {
        return new DriverManagerDataSource(jdbcUrl(), LocalPostgres.USER, postgres.password());
    }

    public JdbcClient jdbc() {
        return JdbcClient.create(dataSource());
    }

    /** The one number that a query gives. */
    public long figure(String query) {
        return jdbc().sql(query).query(Long.class).single();
    }

    /** Takes a lock in PostgreSQL, until the connection is rolled back or closed. */
    public Connection hold(String lock) throws SQLException {
        Connection connection = dataSource().getConnection();
        connection.setAutoCommit(false);
        try (Statement statement = connection.createStatement()) {
            statement.execute(lock);
        }
        return connection;
    }

    /** Runs commands on a connection of their own. */
    public <T> T onRedis(Function<io.lettuce.core.api.sync.RedisCommands<String, String>, T> commands) {
        try (RedisClient client = RedisClient.create("redis://:" + redis.password() + "@127.0.0.1:" + redis.port());
                var connection = client.connect()) {
            return commands.apply(connection.sync());
        }
    }

    /** What {@code serve} needs in order to reach them. */
    public Map<String, String> environment() {
        return Map.of(
                "SPRING_DATASOURCE_URL", jdbcUrl(),
                "SPRING_DATASOURCE_USERNAME", LocalPostgres.USER,
                "SPRING_DATASOURCE_PASSWORD", postgres.password(),
                "SPRING_DATA_REDIS_HOST", "127.0.0.1",
                "SPRING_DATA_REDIS_PORT", Integer.toString(redis.port()),
                "SPRING_DATA_REDIS_PASSWORD", redis.password());
    }

    @Override
    public void close() {
        for (Server server : List.of(redis, postgres)) {
            server.crash();
            if (server instanceof ContainerServer container) {
                container.close();
            }
        }
        Scratch.delete(folder);
    }

    private static boolean dockerAnswers() {
        boolean configured = System.getenv("DOCKER_HOST") != null
                || Files.exists(Path.of("/var/run/docker.sock"))
                || Files.exists(Path.of(System.getProperty("user.home"), ".docker/run/docker.sock"));
        return configured
                && !"local".equals(System.getenv("SLUICE_TEST_SERVERS"))
                && DockerClientFactory.instance().isDockerAvailable();
    }
}
