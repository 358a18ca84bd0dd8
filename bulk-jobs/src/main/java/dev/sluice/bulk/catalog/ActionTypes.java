package dev.sluice.bulk.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.bulk.action.BulkAction;
import dev.sluice.bulk.credentials.AccessTokens;
import dev.sluice.bulk.credentials.Accounts;
import dev.sluice.bulk.credentials.BaseUrls;
import dev.sluice.bulk.credentials.Credentials;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.secret.Redactor;
import dev.sluice.core.wire.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** Checks a registration, and makes an action of it with the type that it names. */
@Component
class ActionTypes {

    private static final Pattern QUERY_PARAMETER = Pattern.compile("[?&]([^=&]+)=([^&{]+)");

    private final Handlers handlers;
    private final AccessTokens tokens;

    ActionTypes(Handlers handlers, AccessTokens tokens) {
        this.handlers = handlers;
        this.tokens = tokens;
    }

    List<Action> builtIn() {
        return handlers.builtIn()
                .map(bean -> new Action(
                        bean.type(),
                        bean,
                        true,
                        Set.of(Action.EVERY_TENANT),
                        bean.type(),
                        bean.timeout(),
                        bean.maxAttempts(),
                        bean.batchSize(),
                        null,
                        JsonNodeFactory.instance.objectNode(),
                        Retry.USUAL,
                        null,
                        Action.Secrets.NONE,
                        null))
                .toList();
    }

    /**
     * Throws a {@link Problem} that names the field at fault.
     *
     * @param owner the registration whose credentials it uses, which is {@code given} itself unless that names another
     * @param own the tenants' credentials for the owner
     */
    Action build(String name, Registration given, Registration owner, Map<TenantId, Credentials> own) {
        Action.Secrets secrets = secretsOf(given, owner, own);
        BulkAction handler = handlers.build(name, given, secrets.named(), secrets.connection());
        JsonNode schema = Registration.present(given.itemSchema());
        JsonNode settings =
                requireNonNullElse(Registration.present(given.settings()), JsonNodeFactory.instance.objectNode());
        if (!settings.isObject()) {
            throw Problem.invalid("settings", "must be an object.");
        }
        return new Action(
                name,
                handler,
                false,
                tenants(given),
                Names.check("resourceKey", requireNonNullElse(given.resourceKey(), name)),
                Durations.within(
                        "timeout",
                        requireNonNullElse(given.timeout(), handler.timeout()),
                        Duration.ofMillis(10),
                        Duration.ofHours(1)),
                upTo(100, "maxAttempts", requireNonNullElse(given.maxAttempts(), handler.maxAttempts())),
                upTo(1000, "batchSize", requireNonNullElse(given.batchSize(), handler.batchSize())),
                schema == null ? null : ItemSchema.compile(schema),
                settings,
                requireNonNullElse(given.retry(), Retry.USUAL).checked(),
                orderBy(given),
                secrets,
                given.maxWait() == null
                        ? null
                        : Durations.within("maxWait", given.maxWait(), Duration.ofSeconds(1), Duration.ofDays(7)));
    }

    Action.Secrets secretsOf(Registration given, Registration owner, Map<TenantId, Credentials> own) {
        Map<String, String> secrets = secrets(given);
        return new Action.Secrets(secrets, redactor(given, secrets), connectionOf(given, owner, own));
    }

    private @Nullable Accounts connectionOf(Registration given, Registration owner, Map<TenantId, Credentials> own) {
        if (given.credentialsOf() != null
                && (given.auth() != null || given.allowedHosts() != null || given.sharedCredentials() != null)) {
            throw Problem.invalid(
                    "credentialsOf", "takes the place of auth, credentials and allowedHosts. Leave those out.");
        }
        if (!owner.takesCredentials()) {
            if (given.credentialsOf() != null) {
                throw Problem.invalid("credentialsOf", "must name another action that has credentials of its own.");
            }
            return null;
        }
        Set<String> needed = given.credentialsRead();
        if (owner.auth() != null
                && BaseUrls.isUsedBy(String.valueOf(owner.auth().tokenUrl()))) {
            needed.add(Credentials.BASE_URL);
        }
        return new Accounts(
                new Accounts.Source(
                        requireNonNull(owner.name()),
                        owner.auth(),
                        requireNonNullElse(owner.allowedHosts(), List.of()),
                        owner.sharedCredentials(),
                        own),
                needed,
                tokens);
    }

    private static @Nullable String orderBy(Registration given) {
        String field = given.orderBy();
        if (field != null && !field.matches("[^{}\\p{Cc}]{1,200}")) {
            throw Problem.invalid(
                    "orderBy", "must name a field of the item, such as id or contact.id, without braces.");
        }
        return field;
    }

    private static Map<String, String> secrets(Registration given) {
        Map<String, String> secrets = new HashMap<>();
        given.secretsOrNone().forEach((name, value) -> {
            if (value == null || value.isEmpty()) {
                throw Problem.invalid("secrets", Problem.quote(name) + " needs a value.");
            }
            secrets.put(name, value);
        });
        return Map.copyOf(secrets);
    }

    /** Admins also put credentials in headers and in the query, under names that say so. */
    private static Redactor redactor(Registration given, Map<String, String> named) {
        List<String> secrets = new ArrayList<>(named.values());
        given.headersOrNone().forEach((header, value) -> {
            if (value != null && Redactor.isSecretName(header)) {
                secrets.add(value.substring(value.lastIndexOf(' ') + 1));
            }
        });
        QUERY_PARAMETER
                .matcher(requireNonNullElse(given.url(), ""))
                .results()
                .filter(parameter -> Redactor.isSecretName(parameter.group(1)))
                .forEach(parameter -> secrets.add(parameter.group(2)));
        return secrets.isEmpty() ? Redactor.NONE : new Redactor(secrets);
    }

    static Set<String> tenants(Registration given) {
        List<@Nullable String> names = given.tenants();
        if (names == null) {
            throw Problem.invalid("tenants", "is required. List who may use the action, or give [\"*\"] for all.");
        }
        Set<String> tenants = new HashSet<>();
        names.forEach(name ->
                tenants.add(Action.EVERY_TENANT.equals(name) ? Action.EVERY_TENANT : Names.check("tenants", name)));
        return tenants;
    }

    static int upTo(int max, String field, int value) {
        if (value < 1 || value > max) {
            throw Problem.invalid(field, value + " is outside 1 to " + max + ".");
        }
        return value;
    }
}
