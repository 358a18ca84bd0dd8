package dev.sluice.app.startup;

import dev.sluice.core.role.Role;
import dev.sluice.core.role.SluiceSettings;
import dev.sluice.core.secret.SecretKeys;
import dev.sluice.iot.edge.EdgeSettings;
import dev.sluice.local.LocalPostgres;
import dev.sluice.local.LocalServices;
import dev.sluice.local.Secrets;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.web.server.autoconfigure.ServerProperties;
import org.springframework.context.ApplicationListener;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.security.crypto.keygen.Base64StringKeyGenerator;

/** Checks the settings and, in the local modes, starts the servers, before any bean is made. */
public final class Startup implements ApplicationListener<ApplicationEnvironmentPreparedEvent> {
    private static final int SHORTEST_ADMIN_KEY = 8;

    private final Mode mode;

    public Startup(Mode mode) {
        this.mode = mode;
    }

    @Override
    public void onApplicationEvent(ApplicationEnvironmentPreparedEvent event) {
        ConfigurableEnvironment environment = event.getEnvironment();
        if (mode == Mode.EDGE) {
            EdgeSettings.from(environment);
            return;
        }
        SluiceSettings settings = SluiceSettings.from(environment);
        checkPort(Binder.get(environment).bindOrCreate("server", ServerProperties.class));
        Map<String, Object> derived = new HashMap<>(TraceSwitch.settings(environment));
        environment.getPropertySources().addFirst(new MapPropertySource("startup", derived));
        if (mode == Mode.SERVE) {
            if (settings.roles().contains(Role.API)) {
                require(environment, "sluice.admin-key", "SLUICE_ADMIN_KEY", "a long random secret");
            }
            if (!Collections.disjoint(settings.roles(), Set.of(Role.API, Role.WORKER, Role.PIPELINE))) {
                require(
                        environment,
                        "sluice.secret-key",
                        "SLUICE_SECRET_KEY",
                        "what `openssl rand -base64 32` prints, the same on every node");
            }
            require(
                    environment,
                    "spring.datasource.url",
                    "SPRING_DATASOURCE_URL",
                    "an address like jdbc:postgresql://localhost/sluice");
        } else {
            derived.putAll(startLocalServers(environment, settings.dataPath()));
        }
        String adminKey = environment.getProperty("sluice.admin-key", "");
        if (!adminKey.isBlank() && adminKey.length() < SHORTEST_ADMIN_KEY) {
            throw new StartupException("SLUICE_ADMIN_KEY must have at least " + SHORTEST_ADMIN_KEY + " characters.");
        }
        if (!new ServerChecks(settings).postgresAnswers(environment)) {
            derived.put("spring.flyway.enabled", false);
        }
        if (!settings.roles().contains(Role.API)) {
            derived.put("springdoc.api-docs.enabled", false);
            derived.put("springdoc.swagger-ui.enabled", false);
            derived.put("spring.web.resources.add-mappings", false);
        }
    }

    private static Map<String, Object> startLocalServers(Environment environment, Path folder) {
        LocalServices servers =
                LocalServices.start(folder, environment.getProperty("sluice.local.bundled", Boolean.class, false));
        // These handlers run after the application has drained and closed.
        SpringApplication.getShutdownHandlers().add(servers::close);
        Map<String, Object> settings = new HashMap<>(Map.of(
                "sluice.local.folder",
                servers.identity(),
                "spring.datasource.url",
                LocalPostgres.jdbcUrl(servers.postgres().port()),
                "spring.datasource.username",
                LocalPostgres.USER,
                "spring.datasource.password",
                servers.postgres().password(),
                "spring.data.redis.host",
                "127.0.0.1",
                "spring.data.redis.port",
                servers.redis().port(),
                "spring.data.redis.password",
                servers.redis().password()));
        if (environment.getProperty("sluice.admin-key", "").isBlank()) {
            Path file = folder.resolve("admin.key");
            settings.put("sluice.admin-key", keptIn(file, () -> "sluice_admin_" + Secrets.random()));
            settings.put("sluice.admin-key-file", file.toString());
        }
        if (environment.getProperty("sluice.secret-key", "").isBlank()) {
            settings.put(
                    "sluice.secret-key",
                    keptIn(folder.resolve("secret.key"), new Base64StringKeyGenerator(SecretKeys.BYTES)::generateKey));
        }
        return settings;
    }

    private static String keptIn(Path file, Supplier<String> newKey) {
        try {
            return Secrets.keptIn(file, newKey);
        } catch (IOException e) {
            throw new StartupException("A key can't be kept in " + file + ": " + e);
        }
    }

    private static void require(Environment environment, String setting, String variable, String example) {
        if (environment.getProperty(setting, "").isBlank()) {
            throw new StartupException(
                    "serve needs " + variable + ". Set it to " + example + ", or run local instead.");
        }
    }

    private static void checkPort(ServerProperties server) {
        int port = Objects.requireNonNullElse(server.getPort(), 8080);
        try {
            new ServerSocket(port, 1, server.getAddress()).close();
        } catch (IOException | IllegalArgumentException e) {
            throw new StartupException(
                    "Port " + port + " can't be used (" + e.getMessage() + "). Set SERVER_PORT to another.");
        }
    }
}
