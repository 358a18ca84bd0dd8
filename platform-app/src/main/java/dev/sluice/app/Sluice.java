package dev.sluice.app;

import dev.sluice.app.cli.CommandLineClient;
import dev.sluice.app.startup.Mode;
import dev.sluice.app.startup.PlugIns;
import dev.sluice.app.startup.Startup;
import dev.sluice.core.config.Release;
import dev.sluice.iot.edge.Edge;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;

@SpringBootApplication(scanBasePackages = "dev.sluice", proxyBeanMethods = false)
@ConfigurationPropertiesScan("dev.sluice")
public final class Sluice {
    private Sluice() {}

    public static void main(String[] arguments) {
        if (arguments.length > 0 && CommandLineClient.NAMES.contains(arguments[0])) {
            System.exit(CommandLineClient.run(arguments));
        }
        if (arguments.length > 0 && arguments[0].equals("--version")) {
            System.out.println("Sluice " + Release.VERSION);
            return;
        }
        Optional<Mode> mode = Stream.of(arguments).findFirst().flatMap(Mode::named);
        if (Stream.of(arguments).anyMatch(Set.of("-h", "--help", "help")::contains)) {
            System.out.print(Mode.USAGE + CommandLineClient.USAGE);
            return;
        }
        if (mode.isEmpty()) {
            System.err.print(Mode.USAGE + CommandLineClient.USAGE);
            System.exit(2);
        }
        SpringApplication application = new SpringApplication(mode.get() == Mode.EDGE ? Edge.class : Sluice.class);
        application.setDefaultProperties(mode.get().defaults());
        application.addInitializers(new PlugIns());
        application.addListeners(new Startup(mode.get()));
        try {
            application.run(Arrays.copyOfRange(arguments, 1, arguments.length));
        } catch (RuntimeException reported) {
            System.exit(1);
        }
    }
}
