package dev.sluice.app.tenant;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.core.http.Endpoint;
import dev.sluice.core.http.SigningKey;
import org.jspecify.annotations.Nullable;

/** A class rather than a record, since an omitted secret and a null one mean different things. */
@JsonIgnoreProperties({"hasWebhookSecret", "createdAt"})
final class TenantBody {
    @JsonProperty
    @Nullable
    String name;

    @JsonProperty
    @Nullable
    String webhookUrl;

    @Nullable
    String webhookSecret;

    @JsonIgnore
    boolean secretGiven;

    @JsonProperty
    void setWebhookSecret(@Nullable String webhookSecret) {
        this.webhookSecret = webhookSecret;
        secretGiven = true;
    }

    void check() {
        if (webhookUrl != null) {
            Endpoint.parseUrl("webhookUrl", webhookUrl);
        }
        if (webhookSecret != null) {
            SigningKey.parse("webhookSecret", webhookSecret);
        }
    }
}
