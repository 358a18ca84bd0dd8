package dev.sluice.iot.edge;

import dev.sluice.core.http.HttpSettings;
import dev.sluice.core.lease.Leases;
import dev.sluice.core.lease.Rivals;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.RunsOnEdge;
import dev.sluice.core.role.SluiceSettings;
import dev.sluice.core.wire.WireFormat;
import dev.sluice.iot.driver.polling.PollingSettings;
import dev.sluice.iot.edge.spool.Backlog;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.util.Map;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.DependsOn;
import org.springframework.core.env.Environment;
import org.springframework.integration.config.EnableIntegration;
import tools.jackson.databind.json.JsonMapper;

/** All that an edge runs: the poller's own components, joined to the centre over HTTP. Only {@code edge} mode loads it. */
@EnableIntegration
@ConfigurationPropertiesScan(
        basePackages = {"dev.sluice.core", "dev.sluice.iot.driver.polling", "dev.sluice.iot.value", "dev.sluice.bacnet"
        })
@ComponentScan(
        basePackages = "dev.sluice",
        useDefaultFilters = false,
        includeFilters = @ComponentScan.Filter(RunsOnEdge.class))
public class Edge {
    /** Settings that differ from a node's. */
    public static final Map<String, Object> DEFAULTS =
            Map.of("sluice.roles", "poller", "sluice.polling.spool-size", "4GB");

    private final Path folder;

    Edge(SluiceSettings settings) throws IOException {
        folder = Files.createDirectories(settings.dataPath().resolve("poller"));
        if (folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            // The copies of devices hold brokers' passwords.
            Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
        }
    }

    @Bean
    MeterRegistry meters() {
        return new SimpleMeterRegistry();
    }

    @Bean
    JsonMapper json() {
        return WireFormat.mapper();
    }

    @Bean
    Backlog backlog(PollingSettings polling, MeterRegistry meters) {
        return new Backlog(
                folder.resolve("uplink.mv"),
                polling.spoolSize().toBytes(),
                entry -> SpooledParcel.decode(entry).count(),
                meters);
    }

    /** After the spool, whose lock keeps a second edge out of the folder. */
    @Bean
    @DependsOn("backlog")
    EdgeClock clock() {
        return new EdgeClock(Machines.local(), folder.resolve("clock.json"));
    }

    @Bean
    UplinkClient client(Environment environment, HttpSettings http, EdgeClock clock)
            throws GeneralSecurityException, IOException {
        return new UplinkClient(
                EdgeSettings.from(environment), new TrustAtKnownTime(http.trusted(), clock::atLeast), System.getenv());
    }

    /** A key that is refused on the first start is most likely mistyped. Later, the edge polls on until it gets another. */
    @Bean
    Contact contact(UplinkClient client, EdgeClock clock, Backlog backlog) {
        var contact = new Contact(client, clock, backlog, folder.resolve("identity.json"));
        try {
            if (!contact.hasMetTheCentre()) {
                contact.beat("starting", false, false);
            }
        } catch (Problem e) {
            if (e.status() == 401 || e.status() == 403) {
                throw new KeyRefusedException(e.detail());
            }
        }
        return contact;
    }

    @Bean
    RemoteCentre centre(UplinkClient client, Contact contact) {
        return new RemoteCentre(client, contact);
    }

    @Bean
    Leases leases(UplinkClient client, Contact contact) {
        return new Leases(new RemoteLeases(client, contact));
    }

    /** An edge that is cut off can't see whether its peers are too. */
    @Bean
    Rivals rivals(Leases leases) {
        return new Rivals() {
            @Override
            public boolean isSuperseded(String kind) {
                return false;
            }

            @Override
            public boolean mayBeSuperseded(String kind) {
                return !leases.isInTouch() && leases.hasRivals(kind);
            }
        };
    }

    @Bean
    EdgeOutlet outlet(UplinkClient client, Contact contact, EdgeClock clock, Backlog backlog) {
        return new EdgeOutlet(clock, backlog, new ParcelSender(client, contact, clock, backlog));
    }

    public static final class KeyRefusedException extends RuntimeException {
        private static final long serialVersionUID = 1;

        KeyRefusedException(String detail) {
            super("The centre refuses SLUICE_SITE_KEY. " + detail);
        }
    }
}
