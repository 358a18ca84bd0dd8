package dev.sluice.app.demo;

import dev.sluice.app.startup.Greeting;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.role.SluiceSettings;
import dev.sluice.iot.driver.Simulator;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;

/** Sets the scene, says how to look at it, and keeps it moving for an hour. */
@Component
@ConditionalOnProperty(name = "sluice.mode", havingValue = "demo")
@ConditionalOnRole(Role.API)
class Demo implements AutoCloseable {
    private static final int SECONDS = 3600;

    private final Greeting greeting;
    private final String adminKey;
    private final List<Simulator> simulators;
    private final SampleTarget target;
    private @Nullable SampleSite site;
    private final Path edgeFolder;
    private @Nullable Loop story;
    private @Nullable ConfigurableApplicationContext edge;

    Demo(
            Greeting greeting,
            @Value("${sluice.admin-key}") String adminKey,
            List<Simulator> simulators,
            SluiceSettings settings)
            throws IOException {
        this.edgeFolder = settings.dataPath().resolve(SampleEdge.SITE);
        this.greeting = greeting;
        this.adminKey = adminKey;
        this.simulators = simulators;
        this.target = new SampleTarget();
    }

    @EventListener(ApplicationReadyEvent.class)
    synchronized void begin() {
        DemoClient acme = DemoClient.of(greeting.address(), adminKey, "acme", target);
        SampleWork work = new SampleWork(acme, DemoClient.of(greeting.address(), adminKey, "globex", target), target);
        SampleSite building = new SampleSite(acme, simulators);
        site = building;
        edge = SampleEdge.start(greeting.address(), building.addRemoteSite(), edgeFolder);
        AtomicInteger clock = new AtomicInteger();
        story = Loop.every("demo", Duration.ofSeconds(1), () -> {
            int second = clock.getAndIncrement();
            if (second < SECONDS) {
                work.step(second);
                building.step(second);
            } else if (second == SECONDS) {
                building.stopPolling();
                System.out.println("The demo's hour of sample traffic is over. Sluice is still running.");
            }
        });
        story.start();
        System.out.print("""

                The demo is running. Ctrl-C stops it.

                  Console     %1$s/
                  API         %1$s/swagger-ui.html
                  Admin key   %2$s
                  Tenant key  %3$s

                Try it:

                  curl -H 'Authorization: Bearer %3$s' -H 'Content-Type: application/json' -d '[{"to": "a@mail.example"}]' '%1$s/api/v1/task-groups?action=send-message'

                Or keep its settings as YAML:

                  SLUICE_URL=%1$s SLUICE_KEY=%3$s ./sluice export

                """.formatted(greeting.address(), adminKey, acme.newKey()));
    }

    @EventListener(ContextClosedEvent.class)
    @Order(Ordered.HIGHEST_PRECEDENCE)
    synchronized void end() {
        if (story != null) {
            story.stop();
        }
        if (edge != null) {
            edge.close();
        }
    }

    /** The target and the devices outlast the draining of the work that calls them. */
    @Override
    public synchronized void close() {
        if (site != null) {
            site.close();
        }
        target.close();
    }
}
