package dev.sluice.app.startup;

import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.edge.Edge;
import dev.sluice.local.Ports;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

public enum Mode {
    DEMO,
    LOCAL,
    SERVE,
    EDGE;

    public static final String USAGE = """
            Usage: sluice MODE [--setting=value ...], or sluice --version
              demo   local, with simulated devices and sample work
              local  starts its own PostgreSQL and Redis, and keeps data in SLUICE_DATA_DIR
              serve  uses SPRING_DATASOURCE_URL, SPRING_DATA_REDIS_*, SLUICE_ADMIN_KEY and SLUICE_SECRET_KEY
              edge   polls one site for the centre at SLUICE_URL, with SLUICE_SITE_KEY
            """;

    public static Optional<Mode> named(String name) {
        return Stream.of(values())
                .filter(mode -> WireNames.of(mode).equals(name))
                .findAny();
    }

    public Map<String, Object> defaults() {
        Map<String, Object> defaults = new HashMap<>(Map.of("sluice.mode", WireNames.of(this)));
        if (this != SERVE) {
            defaults.put("server.address", "127.0.0.1");
        }
        if (this == EDGE) {
            defaults.putAll(Edge.DEFAULTS);
            defaults.putAll(Map.of("spring.main.web-application-type", "none", "spring.main.keep-alive", true));
        }
        if (this == DEMO) {
            defaults.put("sluice.bacnet.bind", "127.0.0.1");
            defaults.put("sluice.bacnet.broadcast", "127.255.255.255");
            defaults.put("sluice.bacnet.port", Ports.free());
        }
        return defaults;
    }
}
