package dev.sluice.app.access;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The OpenID Connect provider by which people sign in. Without an issuer, only keys do. */
@ConfigurationProperties("sluice.oidc")
record OidcSettings(
        @DefaultValue("") String issuer,
        @DefaultValue("") String clientId,
        @DefaultValue("") String clientSecret) {
    OidcSettings {
        if (issuer.isBlank() != clientId.isBlank()) {
            throw new IllegalArgumentException("SLUICE_OIDC_ISSUER and SLUICE_OIDC_CLIENT_ID go together");
        }
        if (!issuer.isBlank() && !issuer.matches("https?://\\S+")) {
            throw new IllegalArgumentException(
                    "SLUICE_OIDC_ISSUER must be an address such as https://login.example.com");
        }
    }

    boolean isSet() {
        return !issuer.isBlank();
    }

    @Override
    public String toString() {
        return issuer;
    }
}
