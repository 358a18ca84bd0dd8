package dev.sluice.system.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.system.Project;
import dev.sluice.testing.Programs;
import dev.sluice.testing.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.util.FileSystemUtils;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What one release stored, and what its API said of it. */
record Fixture(Path folder) {

    static final Path ALL = Project.file("system-tests/src/test/fixtures");
    static final String GROUP = "/subscriptions/all/groups/reader";

    private static final JsonMapper JSON = JsonMapper.shared();

    /** {@code replies} are by path. {@code spooledRead} is a reading that only the poller's spool holds. */
    record Facts(String tenant, String key, String pausedGroup, int spooledRead, Map<String, JsonNode> replies) {}

    Facts facts() {
        return JSON.readValue(folder.resolve("facts.json"), Facts.class);
    }

    void saveRedis(Servers servers) throws IOException {
        Map<String, byte[]> dumps = new TreeMap<>();
        servers.onRedis(redis -> {
            redis.keys("*").stream()
                    .filter(key -> redis.ttl(key) == -1)
                    .forEach(key -> dumps.put(key, redis.dump(key)));
            return dumps;
        });
        write("redis.json", dumps);
    }

    void saveTheRest(Servers servers, Path dataDir, Facts facts) throws IOException {
        String address = "postgresql://sluice@127.0.0.1:" + servers.postgres().port() + "/postgres";
        ProcessBuilder dump = new ProcessBuilder("pg_dump", "--inserts", "--no-owner", address);
        dump.environment().put("PGPASSWORD", servers.postgres().password());
        Files.writeString(folder.resolve("postgres.sql"), Programs.run(dump).replaceAll("(?m)^(--.*|\\\\.*|)\n", ""));
        FileSystemUtils.copyRecursively(dataDir.resolve("poller"), folder.resolve("data/poller"));
        write("facts.json", facts);
    }

    static void runScript(Servers servers, Path script) throws IOException, SQLException {
        try (Connection connection = servers.dataSource().getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute(Files.readString(script, UTF_8));
        }
    }

    void restore(Servers servers, Path dataDir) throws IOException, SQLException {
        runScript(servers, folder.resolve("postgres.sql"));
        JSON.readValue(folder.resolve("redis.json"), new TypeReference<Map<String, byte[]>>() {})
                .forEach((key, dump) -> servers.onRedis(redis -> redis.restore(key, 0, dump)));
        FileSystemUtils.copyRecursively(folder.resolve("data"), dataDir);
    }

    private void write(String name, Object content) throws IOException {
        Files.writeString(
                Files.createDirectories(folder).resolve(name),
                JSON.writerWithDefaultPrettyPrinter().writeValueAsString(content) + "\n");
    }
}
