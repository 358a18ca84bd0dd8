package dev.sluice.app.startup;

import dev.sluice.bulk.action.BulkAction;
import dev.sluice.bulk.action.ItemSource;
import dev.sluice.iot.driver.Driver;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/** Makes beans of the actions, sources and drivers that jars on the class path name in {@code META-INF/services}, so that a plug-in needs no Spring. */
public final class PlugIns implements ApplicationContextInitializer<ConfigurableApplicationContext> {
    @Override
    public void initialize(ConfigurableApplicationContext context) {
        try {
            Stream.of(BulkAction.class, ItemSource.class, Driver.class)
                    .forEach(type -> ServiceLoader.load(type, context.getClassLoader())
                            .forEach(plugIn -> context.getBeanFactory()
                                    .registerSingleton(plugIn.getClass().getName(), plugIn)));
        } catch (ServiceConfigurationError e) {
            throw new StartupException(
                    "A plug-in can't be loaded: " + e.getMessage() + (e.getCause() == null ? "" : ": " + e.getCause()));
        }
    }
}
