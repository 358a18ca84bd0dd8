package dev.sluice.app.startup;

import dev.sluice.core.role.SluiceSettings;
import dev.sluice.core.wire.WireNames;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** Says where the running node can be reached. */
@Component
public class Greeting {
    private static final Logger log = LoggerFactory.getLogger(Greeting.class);

    private final Environment environment;
    private final SluiceSettings settings;

    Greeting(Environment environment, SluiceSettings settings) {
        this.environment = environment;
        this.settings = settings;
    }

    public String address() {
        String host =
                environment.getProperty("server.address", "0.0.0.0").replaceFirst("^(0\\.0\\.0\\.0|::)$", "127.0.0.1");
        return "http://" + (host.contains(":") ? "[" + host + "]" : host) + ":"
                + environment.getProperty("local.server.port");
    }

    @EventListener(ApplicationReadyEvent.class)
    @Order(Ordered.HIGHEST_PRECEDENCE)
    void greet() {
        log.info(
                "Sluice is ready at {} with the roles {}",
                address(),
                settings.roles().stream().sorted().map(WireNames::of).toList());
        Optional.ofNullable(environment.getProperty("sluice.admin-key-file"))
                .ifPresent(file -> log.info("The admin key is in {}", file));
    }
}
