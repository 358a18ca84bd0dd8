package dev.sluice.core.role;

import java.net.URI;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

/** Where people and edges reach this installation, for links that leave it. */
@Component
public final class PublicUrl {
    private final URI value;

    PublicUrl(@Value("${sluice.public-url:http://localhost:${server.port:8080}}") String text) {
        if (!text.matches("https?://[^/\\s?#]+/?")) {
            throw new IllegalArgumentException(
                    "SLUICE_PUBLIC_URL must be like https://sluice.example.com, with no path");
        }
        value = URI.create(text.replaceFirst("/$", ""));
    }

    /** With no slash at its end. */
    public URI value() {
        return value;
    }
}
