package dev.sluice.core.role;

import java.io.File;
import java.nio.file.Path;
import java.util.Set;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.core.env.Environment;

@ConfigurationProperties("sluice")
public record SluiceSettings(
        @DefaultValue({"api", "worker", "coordinator", "poller", "pipeline"})
        Set<Role> roles,

        @DefaultValue("default") String stage,
        @DefaultValue("./sluice-data") File dataDir) {

    public SluiceSettings {
        if (roles.isEmpty()) {
            throw new IllegalArgumentException("SLUICE_ROLES must name at least one role");
        }
        if (!stage.matches("[A-Za-z0-9._-]{1,64}")) {
            throw new IllegalArgumentException(
                    "SLUICE_STAGE must be 1 to 64 letters, digits, dots, dashes or underscores");
        }
    }

    /** For code that runs before there are beans. */
    public static SluiceSettings from(Environment environment) {
        return Binder.get(environment).bindOrCreate("sluice", SluiceSettings.class);
    }

    public Path dataPath() {
        return dataDir.toPath().toAbsolutePath().normalize();
    }
}
