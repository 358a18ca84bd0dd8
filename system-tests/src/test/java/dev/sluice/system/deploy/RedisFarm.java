package dev.sluice.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.local.Ports;
import dev.sluice.local.Supervised;
import dev.sluice.system.Certificate;
import dev.sluice.testing.Programs;
import dev.sluice.testing.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Redis servers that take only TLS connections, from an ACL user. They speak to each other as the default user. */
final class RedisFarm implements AutoCloseable {
    static final String USER = "sluice";
    static final String PASSWORD = "farm-user-password";
    static final String ROOT_PASSWORD = "farm-root-password";

    private final Path folder = Scratch.folder();
    private final Certificate tls = Certificate.selfSigned("127.0.0.1");
    private final Map<Integer, Supervised> servers = new HashMap<>();

    /** The user gets what the operations manual grants it, and no more. */
    int startServer(String config) throws IOException {
        return start("""
                appendonly yes
                masterauth %s
                user %s on >%s ~/default/* &/default/live/* &/default/wake/* +@all -@dangerous +info +cluster|nodes +cluster|slots +cluster|shards
                %s
                """.formatted(ROOT_PASSWORD, USER, PASSWORD, config));
    }

    int startSentinel(int master) throws IOException {
        return start("""
                user %s on >%s &* +@all
                sentinel sentinel-pass %s
                sentinel monitor main 127.0.0.1 %d 2
                sentinel auth-pass main %3$s
                sentinel down-after-milliseconds main 3000
                sentinel failover-timeout main 10000
                """.formatted(USER, PASSWORD, ROOT_PASSWORD, master), "--sentinel");
    }

    void kill(int port) {
        servers.remove(port).signal("KILL");
    }

    void signal(int port, String name) {
        try {
            Programs.run(
                    "bash",
                    "-c",
                    "kill -" + name + " "
                            + Files.readString(folder.resolve(port + "/pid")).strip());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The replica hears no more from its master, though it can still be promoted. */
    void lag(int replica, int master) {
        ask(replica, "config", "set", "masterauth", "forgotten");
        ask(master, "client", "kill", "type", "replica");
    }

    /** Either question may fail, since a sentinel closes the clients of a server that it makes a replica. */
    void awaitReplicating(int replica) {
        await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> {
            ask(replica, "config", "set", "masterauth", ROOT_PASSWORD);
            assertThat(ask(replica, "info", "replication")).contains("master_link_status:up");
        });
    }

    String ask(int port, String... command) {
        List<String> cli = new ArrayList<>(List.of(
                "redis-cli",
                "--tls",
                "--cacert",
                tls.file().toString(),
                "-h",
                "127.0.0.1",
                "-p",
                "" + port,
                "-a",
                ROOT_PASSWORD));
        Collections.addAll(cli, command);
        return Programs.run(new ProcessBuilder(cli)).strip();
    }

    String certificate() throws IOException {
        return Files.readString(tls.file());
    }

    private int start(String config, String... flags) throws IOException {
        int port = Ports.free();
        Path home = Files.createDirectory(folder.resolve("" + port));
        Path file = Files.writeString(
                home.resolve("redis.conf"), """
                bind 127.0.0.1
                pidfile pid
                repl-diskless-sync-delay 0
                port 0
                tls-port %d
                tls-cert-file %s
                tls-key-file %s
                tls-ca-cert-file %2$s
                tls-auth-clients no
                tls-replication yes
                dir %s
                requirepass %s
                %s
                """.formatted(port, tls.file(), tls.key(), home, ROOT_PASSWORD, config));
        List<String> command = new ArrayList<>(List.of("redis-server", file.toString()));
        Collections.addAll(command, flags);
        servers.put(port, Supervised.start(command, "KILL", home.resolve("log"), () -> listens(port)));
        return port;
    }

    private static boolean listens(int port) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public void close() {
        servers.values().forEach(Supervised::stop);
    }
}
