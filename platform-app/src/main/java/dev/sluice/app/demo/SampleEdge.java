package dev.sluice.app.demo;

import dev.sluice.iot.edge.Edge;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;

/** An edge for the demo's remote site. It shares the demo's process, and nothing else but its key. */
final class SampleEdge {
    static final String SITE = "annex";

    private SampleEdge() {}

    static ConfigurableApplicationContext start(String url, String key, Path folder) {
        var settings = new HashMap<>(Edge.DEFAULTS);
        settings.putAll(Map.of("sluice.url", url, "sluice.site-key", key, "sluice.data-dir", folder.toString()));
        var edge = new AnnotationConfigApplicationContext();
        edge.getEnvironment().getPropertySources().addFirst(new MapPropertySource("demo", settings));
        edge.register(Edge.class);
        edge.refresh();
        return edge;
    }
}
