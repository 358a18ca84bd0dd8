package dev.sluice.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import dev.sluice.local.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The real jar as a process. Its output goes to {@code target/nodes}. */
public final class SluiceNode implements AutoCloseable {
    public static final String ADMIN_KEY = "test-admin-key-0123456789";

    public static final String SECRET_KEY = "A".repeat(43) + "=";
    private static final Path JAR = Path.of(System.getProperty("sluice.jar", "target/sluice.jar"));
    private static final Duration PATIENCE = Duration.ofMinutes(4);

    private final String mode;
    private final int port = Ports.free();
    private final Path dataDir = Scratch.folder();
    private final Path log = Path.of("target", "nodes", "node-" + port + ".log").toAbsolutePath();
    private final Map<String, String> environment = new HashMap<>();
    private final List<String> jvmOptions =
            new ArrayList<>(List.of("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    private final List<String> arguments = new ArrayList<>();
    private Path jar = JAR;
    private @Nullable Process process;

    public SluiceNode(String mode) {
        this.mode = mode;
        environment.put("SERVER_ADDRESS", "127.0.0.1");
        environment.put("SERVER_PORT", Integer.toString(port));
        environment.put("SLUICE_ADMIN_KEY", ADMIN_KEY);
        environment.put("SLUICE_SECRET_KEY", SECRET_KEY);
        environment.put("SLUICE_DATA_DIR", dataDir.toString());
        environment.put("SLUICE_BACNET_BIND", "127.0.0.1");
        environment.put("SLUICE_BACNET_BROADCAST", "127.255.255.255");
        environment.put("SLUICE_BACNET_PORT", Integer.toString(Ports.free()));
        Scratch.closeAtExit(this);
    }

    /** A node that is yet to be started, with all roles. */
    public static SluiceNode serving(Servers servers) {
        return new SluiceNode("serve").environment(servers.environment());
    }

    public SluiceNode roles(String roles) {
        return environment(Map.of("SLUICE_ROLES", roles));
    }

    /** An empty value unsets the variable. */
    public SluiceNode environment(Map<String, String> variables) {
        environment.putAll(variables);
        environment.values().removeIf(String::isEmpty);
        return this;
    }

    /** A setting such as {@code sluice.stage}. */
    public SluiceNode setting(String name, Object value) {
        arguments.add("--" + name + "=" + value);
        return this;
    }

    public SluiceNode jvmOption(String option) {
        jvmOptions.add(option);
        return this;
    }

    public SluiceNode jar(Path other) {
        jar = other;
        return this;
    }

    /** Starts it, also after it has ended, and waits until it is ready. */
    public SluiceNode start() {
        return launch().awaitReady();
    }

    /** Starts it without waiting, so that several can start at once. */
    public SluiceNode launch() {
        List<String> command = new ArrayList<>(List.of(Programs.JAVA));
        command.addAll(jvmOptions);
        command.addAll(jarOptions());
        command.add(mode);
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(dataDir.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        builder.environment().keySet().removeIf(name -> name.matches("(SLUICE|SPRING|SERVER)_.*|JAVA_TOOL_OPTIONS"));
        builder.environment().putAll(environment);
        try {
            Files.createDirectories(log.getParent());
            if (process == null) {
                Files.deleteIfExists(log);
            }
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return this;
    }

    /** Only the packed jar has the launcher that loads plug-ins. */
    private List<String> jarOptions() {
        boolean loadsPlugIns = jvmOptions.stream().anyMatch(option -> option.startsWith("-Dloader.path"));
        boolean unpacked = Boolean.getBoolean("sluice.unpacked") && jar.equals(JAR) && !loadsPlugIns;
        return unpacked
                ? UnpackedJar.options(jar)
                : List.of("-jar", jar.toAbsolutePath().toString());
    }

    public SluiceNode awaitReady() {
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(200))
                .ignoreException(UncheckedIOException.class)
                .until(() -> {
                    if (!process().isAlive()) {
                        throw new IllegalStateException("The node ended before it was ready:\n" + output());
                    }
                    return anonymous().get("/actuator/health/readiness").status() == 200;
                });
        return this;
    }

    public int awaitExit() {
        return process()
                .onExit()
                .orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .join()
                .exitValue();
    }

    /** {@code kill -9}. */
    public void kill() {
        process().destroyForcibly();
        awaitExit();
    }

    /** SIGTERM, then waits for it to drain and end. */
    public void terminate() {
        process().destroy();
        awaitExit();
    }

    /** A signal only asks. On a busy machine the node runs on for a moment, which is long enough to send a request. */
    public void freeze() {
        signal("STOP");
        shell("until ps -o stat= -p %d | grep -q T; do kill -0 %<d || break; done"
                .formatted(process().pid()));
    }

    public void thaw() {
        signal("CONT");
    }

    public void signal(String name) {
        shell("kill -" + name + " " + process().pid());
    }

    private static void shell(String command) {
        try {
            new ProcessBuilder("bash", "-c", command).start().onExit().join();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Process process() {
        return requireNonNull(process, "The node was never started");
    }

    public URI address() {
        return URI.create("http://127.0.0.1:" + port);
    }

    public Api anonymous() {
        return new Api(address(), Map.of());
    }

    public Api admin() {
        return anonymous().withKey(ADMIN_KEY);
    }

    public Path dataDir() {
        return dataDir;
    }

    /** All that it has printed, over all its starts. */
    public String output() {
        try {
            return new String(Files.readAllBytes(log), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        if (process != null) {
            kill();
        }
    }

    /** An edge that is yet to be launched. It has a key for {@code site}, and no other secret. */
    public static SluiceNode edge(Api admin, String site, Object url) {
        String key = admin.post("/admin/sites/" + site + "/keys")
                .expect(201)
                .json()
                .get("key")
                .asString();
        return new SluiceNode("edge")
                .jvmOption("-Xmx128m")
                .environment(Map.of(
                        "SLUICE_URL",
                        url.toString(),
                        "SLUICE_SITE_KEY",
                        key,
                        "SLUICE_ADMIN_KEY",
                        "",
                        "SLUICE_SECRET_KEY",
                        ""))
                .environment(Stream.of("http_proxy", "https_proxy", "no_proxy")
                        .flatMap(name -> Stream.of(name, name.toUpperCase(Locale.ROOT)))
                        .collect(Collectors.toMap(name -> name, name -> " ")));
    }
}
