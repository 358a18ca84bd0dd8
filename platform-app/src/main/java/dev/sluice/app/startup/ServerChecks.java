package dev.sluice.app.startup;

import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.role.Role;
import dev.sluice.core.role.SluiceSettings;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * Refuses to start without PostgreSQL and Redis, since at start-up their absence is most likely a wrong setting. A
 * poller that has run before is the exception: it has its devices and a spool on disk.
 */
final class ServerChecks {
    private static final Logger log = LoggerFactory.getLogger(ServerChecks.class);

    private final boolean pollsFromDisk;
    private final boolean onlyPolls;
    private final KeyPrefix stage;

    ServerChecks(SluiceSettings settings) {
        pollsFromDisk = settings.roles().contains(Role.POLLER)
                && Files.isDirectory(settings.dataPath().resolve("poller"));
        onlyPolls = settings.roles().size() == 1;
        stage = new KeyPrefix(settings.stage());
    }

    boolean postgresAnswers(Environment environment) {
        String url = environment.getRequiredProperty("spring.datasource.url");
        if (!url.startsWith("jdbc:postgresql:")) {
            throw new StartupException("SPRING_DATASOURCE_URL must look like jdbc:postgresql://HOST:PORT/DATABASE.");
        }
        Properties login = new Properties();
        login.put("loginTimeout", "20");
        Optional.ofNullable(environment.getProperty("spring.datasource.username"))
                .ifPresent(user -> login.put("user", user));
        Optional.ofNullable(environment.getProperty("spring.datasource.password"))
                .ifPresent(password -> login.put("password", password));
        try (Connection connection = DriverManager.getConnection(url, login)) {
            if (connection.getMetaData().getDatabaseMajorVersion() < 15) {
                throw new StartupException("PostgreSQL 15 or later is needed, and this is "
                        + connection.getMetaData().getDatabaseProductVersion() + ".");
            }
            String encoding = JdbcClient.create(new SingleConnectionDataSource(connection, true))
                    .sql("SHOW server_encoding")
                    .query(String.class)
                    .single();
            if (!"UTF8".equals(encoding)) {
                throw new StartupException(
                        "The database's encoding is " + encoding
                                + ", which can't hold all text. Use one made with CREATE DATABASE name ENCODING 'UTF8' TEMPLATE template0.");
            }
            InstallationTime.measure(connection);
            return true;
        } catch (SQLException e) {
            String address = url.replaceAll("\\?.*|(?<=//)[^/]*@", "");
            String cause = String.valueOf(e.getMessage()).replace(url, address);
            refuseUnless(
                    pollsFromDisk && onlyPolls,
                    "PostgreSQL at " + address + " can't be used; check SPRING_DATASOURCE_*. " + cause);
            return false;
        }
    }

    void checkRedis(RedisConnectionFactory redis) {
        List<String> missing = List.of();
        try (RedisConnection connection = redis.getConnection()) {
            connection.ping();
            RedisWarnings.of(connection).forEach(log::warn);
            missing = RedisProbe.missing(redis, stage);
        } catch (RuntimeException e) {
            refuseUnless(
                    pollsFromDisk,
                    "Redis can't be used; check SPRING_DATA_REDIS_*. "
                            + NestedExceptionUtils.getMostSpecificCause(e).getMessage());
        }
        if (!missing.isEmpty()) {
            throw new StartupException("Redis refuses what Sluice needs. Use version 6.2 or later, and allow these. "
                    + String.join("; ", missing));
        }
    }

    private static void refuseUnless(boolean tolerated, String fault) {
        if (!tolerated) {
            throw new StartupException(fault);
        }
        log.warn("{} Polling goes on from the data folder.", fault);
    }
}
