package dev.sluice.iot.edge;

import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.core.env.Environment;

/**
 * How an edge finds its centre.
 *
 * @param url where the centre's {@code api} role answers
 */
public record EdgeSettings(
        @DefaultValue("") String url, @DefaultValue("") String siteKey) {
    public EdgeSettings {
        url = url.strip().replaceFirst("(/api/v1)?/*$", "");
        siteKey = siteKey.strip();
        if (!url.matches("https?://[^\\s?#@/]+(/[^\\s?#]*)?")) {
            throw new IllegalArgumentException(
                    "edge needs SLUICE_URL, the address of the centre, such as https://sluice.example.com");
        }
        if (!siteKey.matches("\\p{Graph}+")) {
            throw new IllegalArgumentException("edge needs SLUICE_SITE_KEY. Make one on the console's Sites page");
        }
    }

    public static EdgeSettings from(Environment environment) {
        return Binder.get(environment).bindOrCreate("sluice", EdgeSettings.class);
    }

    @Override
    public String toString() {
        return url;
    }
}
