package dev.sluice.bulk.credentials;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Which fields are needed depends on the action's {@link Auth}. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Credentials(
        @Nullable String token,
        @Nullable String username,
        @Nullable String password,
        @Nullable String clientId,
        @Nullable String clientSecret) {
    /** The fields that are set, by name. */
    Map<String, String> fields() {
        Map<String, @Nullable String> all = new HashMap<>();
        all.put("token", token);
        all.put("username", username);
        all.put("password", password);
        all.put("clientId", clientId);
        all.put("clientSecret", clientSecret);
        Map<String, String> set = new HashMap<>();
        all.forEach((name, value) -> Optional.ofNullable(value).ifPresent(text -> set.put(name, text)));
        return set;
    }

    @Override
    public String toString() {
        return "Credentials" + fields().keySet();
    }
}
