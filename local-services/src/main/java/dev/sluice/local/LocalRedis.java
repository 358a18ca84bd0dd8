package dev.sluice.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Redis or Valkey with a password, no eviction, and an append-only file that is synced before each reply. */
public final class LocalRedis extends SupervisedServer {
    private static final Pattern VERSION = Pattern.compile("v=(\\d+)\\.(\\d+)");

    private final boolean bundledOnly;

    public LocalRedis(Path home, int port, String password, boolean bundledOnly) {
        super(home, port, password, "TERM", "KILL");
        this.bundledOnly = bundledOnly;
    }

    /** The first supported server on the PATH, otherwise the jar's Redis 6.2, unpacked into {@code folder}. */
    public static Path program(Path folder, boolean bundledOnly) throws IOException {
        Optional<Path> installed = Stream.of("redis-server", "valkey-server")
                .flatMap(Commands::onPath)
                .filter(program -> !bundledOnly && isSupported(program))
                .findFirst();
        if (installed.isPresent()) {
            return installed.get();
        }
        Platform platform = Platform.current();
        String version = platform.arm() && platform.os().equals("linux") ? "6.2.7" : "6.2.6-v5";
        Path program = folder.resolve("redis-server");
        try (InputStream binary = Commands.bundled(
                "/redis-server-" + version + "-" + platform.os() + (platform.arm() ? "-arm64" : "-amd64"))) {
            Files.copy(binary, program, StandardCopyOption.REPLACE_EXISTING);
        }
        return Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwx------"));
    }

    @Override
    public synchronized void start() {
        try {
            Files.createDirectories(home);
            Path config = home.resolve("redis.conf");
            // Values pass through quickly, so at the default 64 MB a busy Redis would rewrite its log every few
            // seconds.
            Secrets.write(config, """
                    bind 127.0.0.1
                    port %d
                    requirepass %s
                    pidfile redis.pid
                    appendonly yes
                    appendfsync always
                    auto-aof-rewrite-min-size 1gb
                    save ""
                    maxmemory-policy noeviction
                    """.formatted(port, password));
            List<String> command =
                    List.of(program(home, bundledOnly).toString(), config.toString(), "--dir", home.toString());
            launch(command);
        } catch (IOException e) {
            throw new LocalServiceException("Redis could not be set up in " + home, e);
        }
    }

    private static boolean isSupported(Path program) {
        Matcher version = VERSION.matcher(
                Commands.attempt(program.toString(), "--version").orElse(""));
        return version.find() && Integer.parseInt(version.group(1)) * 100 + Integer.parseInt(version.group(2)) >= 602;
    }

    @Override
    boolean answers() {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout(2000);
            socket.getOutputStream().write(("AUTH " + password + "\r\nPING\r\n").getBytes(UTF_8));
            BufferedReader replies = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
            return "+OK".equals(replies.readLine()) && "+PONG".equals(replies.readLine());
        } catch (IOException e) {
            return false;
        }
    }
}
