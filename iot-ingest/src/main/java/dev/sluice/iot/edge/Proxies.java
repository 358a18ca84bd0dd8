package dev.sluice.iot.edge;

import static java.util.Objects.requireNonNull;

import java.net.URI;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The proxy that {@code HTTPS_PROXY}, {@code HTTP_PROXY} and {@code NO_PROXY} name for an address, as curl reads them. */
final class Proxies {
    private Proxies() {}

    static Optional<URI> of(URI centre, Map<String, String> environment) {
        String host = "." + requireNonNull(centre.getHost()).toLowerCase(Locale.ROOT);
        boolean exempt = Stream.of(variable("no_proxy", environment)
                        .orElse("")
                        .toLowerCase(Locale.ROOT)
                        .split("[,\\s]+", -1))
                .anyMatch(name ->
                        name.equals("*") || (!name.isEmpty() && host.endsWith(name.replaceFirst("^\\*?\\.?", "."))));
        return variable(centre.getScheme() + "_proxy", environment)
                .filter(named -> !exempt)
                .map(named -> URI.create(named.contains("://") ? named : "http://" + named));
    }

    private static Optional<String> variable(String name, Map<String, String> environment) {
        return Stream.of(name, name.toUpperCase(Locale.ROOT))
                .map(environment::get)
                .filter(value -> value != null && !value.isBlank())
                .findFirst();
    }
}
