package dev.sluice.bulk.catalog;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.bulk.credentials.Auth;
import dev.sluice.bulk.credentials.Credentials;
import dev.sluice.bulk.http.HeaderRules;
import dev.sluice.bulk.http.ReplyRule;
import dev.sluice.bulk.rest.BodyFormat;
import dev.sluice.bulk.rest.ItemResults;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.secret.Redactor;
import dev.sluice.core.wire.Durations;
import dev.sluice.core.wire.WireFormat;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * An action or a source as an admin writes and reads it. {@code name}, {@code hasSecret} and {@code hasCredentials} are ignored in a request,
 * so that a reply can be sent back.
 *
 * @param secret text; absent keeps the stored one, and JSON null clears it. So it is with {@code credentials}
 */
record Registration(
        @Nullable String name,
        @Nullable String type,
        @Nullable String url,

        @JsonInclude(NON_NULL) @Schema(type = "string") @Nullable
        JsonNode secret,

        @Nullable Boolean hasSecret,
        @Nullable Map<String, @Nullable String> headers,
        @Nullable Duration timeout,
        @Nullable Integer maxAttempts,
        @Nullable Integer batchSize,
        @Nullable String resourceKey,
        @Nullable List<@Nullable String> tenants,
        @Schema(type = "object") @Nullable JsonNode itemSchema,
        @Schema(type = "object") @Nullable JsonNode settings,
        @JsonInclude(NON_NULL) @Nullable Map<String, @Nullable String> secrets,
        @JsonInclude(NON_NULL) @Nullable Retry retry,
        @JsonInclude(NON_NULL) @Nullable String orderBy,
        @JsonInclude(NON_NULL) @Nullable String method,
        @JsonInclude(NON_NULL) @Nullable JsonNode body,
        @JsonInclude(NON_NULL) @Nullable JsonNode itemBody,
        @JsonInclude(NON_NULL) @Nullable BodyFormat bodyFormat,
        @JsonInclude(NON_NULL) @Nullable Auth auth,

        @JsonInclude(NON_NULL) @Schema(implementation = Credentials.class) @Nullable
        JsonNode credentials,

        @JsonInclude(NON_NULL) @Nullable Boolean hasCredentials,

        @JsonInclude(NON_NULL) @Schema(type = "object") @Nullable
        JsonNode succeedsWhen,

        @JsonInclude(NON_NULL) @Nullable String errorFrom,
        @JsonInclude(NON_NULL) @Nullable ItemResults results,
        @JsonInclude(NON_NULL) @Nullable String from,
        @JsonInclude(NON_NULL) @Nullable String to,
        @JsonInclude(NON_NULL) @Nullable String subject,
        @JsonInclude(NON_NULL) @Nullable String text,
        @JsonInclude(NON_NULL) @Nullable String html,
        @JsonInclude(NON_NULL) @Nullable List<String> allowedHosts,
        @JsonInclude(NON_NULL) @Nullable String credentialsOf,
        @JsonInclude(NON_NULL) @Nullable List<ReplyRule> replies,
        @JsonInclude(NON_NULL) @Nullable Duration maxWait,
        @JsonInclude(NON_NULL) @Nullable Map<String, @Nullable String> keep,
        @JsonInclude(NON_NULL) @Nullable String itemsFrom,
        @JsonInclude(NON_NULL) @Nullable String nextFrom,
        @JsonInclude(NON_NULL) @Nullable String query,
        @JsonInclude(NON_NULL) @Nullable String key,
        @JsonInclude(NON_NULL) @Nullable Boolean loadFirst) {

    /** A later release may store fields that this one doesn't know. */
    private static final JsonMapper JSON = WireFormat.mapper()
            .rebuild()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build();

    private static final Pattern READS_CREDENTIAL =
            Pattern.compile("(?<!\\{\\{)\\{\\{ *(?:(baseUrl)|credentials\\.([^{}]+?)) *}}");

    static Registration parse(String json) {
        return JSON.readValue(json, Registration.class);
    }

    ObjectNode fields() {
        return JSON.valueToTree(this);
    }

    /** This request, with the secrets that it leaves out or hides taken from the stored registration. */
    Registration over(String name, @Nullable Registration stored) {
        ObjectNode merged = fields().put("name", name).remove(List.of("hasSecret", "hasCredentials"));
        ObjectNode known = stored == null ? JSON.createObjectNode() : stored.fields();
        if (merged.path("type").equals(known.path("type"))) {
            keep("secret", merged, known);
            keep("secrets", merged, known);
        }
        if (takesCredentials() && known.hasNonNull("credentials")) {
            keepCredentials(auth, merged, JSON.treeToValue(known.get("credentials"), Credentials.class));
        }
        unhide(merged.withObjectProperty("headers"), known.path("headers"));
        if (merged.get("secrets") instanceof ObjectNode named) {
            unhide(named, known.path("secrets"));
        }
        return of(merged);
    }

    /** Without secrets, and with the defaults that {@code action} applies, where this node knows the type. */
    Registration forReply(@Nullable Action action) {
        ObjectNode shown = fields().remove(List.of("secret", "credentials")).put("hasSecret", present(secret) != null);
        ObjectNode shownHeaders = shown.putObject("headers");
        headersOrNone()
                .forEach((header, value) ->
                        shownHeaders.put(header, showsHeader(header, value) ? value : Redactor.HIDDEN));
        secretsOrNone()
                .keySet()
                .forEach(key -> shown.withObjectProperty("secrets").put(key, Redactor.HIDDEN));
        if (takesCredentials()) {
            shown.put("hasCredentials", present(credentials) != null);
        }
        if (action != null) {
            shown.put("timeout", Durations.format(action.timeout()))
                    .put("maxAttempts", action.maxAttempts())
                    .put("batchSize", action.batchSize())
                    .put("resourceKey", action.resourceKey());
        }
        return of(shown);
    }

    /** Whether it has a connection of its own. */
    boolean takesCredentials() {
        return credentialsOf == null
                && (auth != null
                        || allowedHosts != null
                        || present(credentials) != null
                        || !credentialsRead().isEmpty());
    }

    /** The names that its templates read from the credentials. */
    Set<String> credentialsRead() {
        return READS_CREDENTIAL
                .matcher(fields().retain("url", "headers", "body", "itemBody", "auth")
                        .toString())
                .results()
                .map(found -> requireNonNullElse(found.group(1), found.group(2)))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    @Nullable
    Credentials sharedCredentials() {
        JsonNode given = present(credentials);
        return given == null ? null : Handlers.credentialsIn(given);
    }

    boolean hasSecretsOf(Registration other) {
        return Objects.equals(present(secret), present(other.secret))
                && Objects.equals(present(credentials), present(other.credentials))
                && headersOrNone().equals(other.headersOrNone())
                && secretsOrNone().equals(other.secretsOrNone());
    }

    /** Empty if the tenant isn't listed. */
    Optional<Registration> without(String tenant) {
        if (tenants == null || !tenants.contains(tenant)) {
            return Optional.empty();
        }
        ObjectNode rest = fields();
        rest.withArrayProperty("tenants").removeIf(listed -> tenant.equals(listed.asString()));
        return Optional.of(of(rest));
    }

    Map<String, @Nullable String> headersOrNone() {
        return headers == null ? Map.of() : headers;
    }

    Map<String, @Nullable String> secretsOrNone() {
        return secrets == null ? Map.of() : secrets;
    }

    @Override
    public String toString() {
        return "Registration " + name;
    }

    static @Nullable JsonNode present(@Nullable JsonNode value) {
        return value == null || value.isNull() ? null : value;
    }

    private static boolean showsHeader(String header, @Nullable String value) {
        return value != null && HeaderRules.isShown(header, value);
    }

    static Registration of(ObjectNode fields) {
        return JSON.treeToValue(fields, Registration.class);
    }

    /** Any kind of sign-in that takes the stored credentials keeps them, and none drops them unasked. */
    private static void keepCredentials(@Nullable Auth auth, ObjectNode merged, Credentials stored) {
        JsonNode given = merged.path("credentials");
        if (given.isMissingNode() && !stored.suits(auth)) {
            throw Problem.invalid(
                    "credentials",
                    "that are stored don't suit this kind of sign-in. Give new ones, or delete them with null.");
        }
        if (given.isMissingNode() || given.isObject()) {
            merged.set(
                    "credentials",
                    JSON.valueToTree(Handlers.credentialsIn(given.isObject() ? given : JSON.createObjectNode())
                            .over(stored, auth)));
        }
    }

    private static void keep(String field, ObjectNode merged, ObjectNode known) {
        if (!merged.has(field) && known.has(field)) {
            merged.set(field, known.get(field));
        }
    }

    private static void unhide(ObjectNode values, JsonNode known) {
        for (String key : List.copyOf(values.propertyNames())) {
            if (Redactor.HIDDEN.equals(values.path(key).asString(""))) {
                values.set(key, known.get(key));
            }
        }
    }
}
