package dev.sluice.iot.driver.polling;

import dev.sluice.iot.device.DeviceDefinition;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * How a poller is set up.
 *
 * @param site this poller serves the devices that name the same site
 * @param spoolSize how much data may wait on disk for Redis, or on an edge for the centre
 */
@ConfigurationProperties("sluice.polling")
public record PollingSettings(
        @DefaultValue(DeviceDefinition.DEFAULT_SITE) String site,
        @DefaultValue("512MB") DataSize spoolSize) {

    public static final String SITE = "[A-Za-z0-9._-]{1,64}";

    public PollingSettings {
        if (!site.matches(SITE)) {
            throw new IllegalArgumentException(
                    "SLUICE_POLLING_SITE must be 1 to 64 letters, digits, dots, dashes or underscores");
        }
        if (spoolSize.toKilobytes() < 64) {
            throw new IllegalArgumentException("SLUICE_POLLING_SPOOLSIZE must be at least 64KB");
        }
    }

    public static String leaseKindOf(String site) {
        return "links:" + site;
    }

    String leaseKind() {
        return leaseKindOf(site);
    }
}
