package dev.sluice.app.startup;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.AutoConfigurationImportFilter;
import org.springframework.boot.autoconfigure.AutoConfigurationMetadata;
import org.springframework.context.EnvironmentAware;
import org.springframework.core.env.Environment;

/** Sets tracing up only where SLUICE_TRACES_URL is set, so that other nodes pay nothing for it and send nothing. */
public final class TraceSwitch implements AutoConfigurationImportFilter, EnvironmentAware {
    private static final String URL = "sluice.traces.url";

    private boolean exports;

    /** Spring Boot's settings for it. */
    static Map<String, Object> settings(Environment environment) {
        String url = environment.getProperty(URL, "");
        if (url.isBlank()) {
            return Map.of();
        }
        if (!url.matches("https?://[^/\\s]+/\\S+")) {
            throw new StartupException(
                    "SLUICE_TRACES_URL must be a whole address, such as http://collector:4318/v1/traces.");
        }
        return Map.of("management.opentelemetry.tracing.export.otlp.endpoint", url);
    }

    @Override
    public void setEnvironment(Environment environment) {
        exports = !settings(environment).isEmpty();
    }

    @Override
    public boolean[] match(@Nullable String[] configurations, AutoConfigurationMetadata metadata) {
        boolean[] wanted = new boolean[configurations.length];
        for (int n = 0; n < wanted.length; n++) {
            wanted[n] = exports || !String.valueOf(configurations[n]).matches(".*\\.(tracing|opentelemetry)\\..*");
        }
        return wanted;
    }
}
