package dev.sluice.bulk.catalog;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.bulk.action.BulkAction;
import dev.sluice.bulk.http.HttpAction;
import dev.sluice.core.http.Endpoint;
import dev.sluice.core.http.SignedPoster;
import dev.sluice.core.http.SigningKey;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.Durations;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** Checks a registration, and makes an action of it with the type that it names. */
@Component
class ActionTypes {

    private static final Duration HTTP_TIMEOUT = Duration.ofSeconds(30);
    private static final Pattern HEADER_NAME = Pattern.compile("[\\w!#$%&'*+.^`|~-]{1,100}");
    private static final Pattern HEADER_VALUE = Pattern.compile("[\\x20-\\x7e]{0,8192}");
    private static final Pattern OWN_HEADER = Pattern.compile(
            "(?i)content-(length|type|encoding)|transfer-encoding|connection|expect|upgrade|webhook-(id|timestamp|signature)");

    private final SignedPoster poster;
    private final ObjectProvider<BulkAction> beans;

    /** The beans are looked up late, so that an action may itself use Sluice's services. */
    ActionTypes(SignedPoster poster, ObjectProvider<BulkAction> beans) {
        this.poster = poster;
        this.beans = beans;
    }

    @EventListener(ContextRefreshedEvent.class)
    void refuseClashingTypes() {
        Set<String> types = new HashSet<>(Set.of(HttpAction.TYPE));
        for (BulkAction bean : beans) {
            if (!types.add(bean.type())) {
                throw new IllegalStateException(
                        bean.getClass().getName() + " has the action type " + bean.type() + ", which is taken");
            }
        }
    }

    List<Action> builtIn() {
        return beans.stream()
                .filter(BulkAction::builtIn)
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
                        JsonNodeFactory.instance.objectNode()))
                .toList();
    }

    /** Throws a {@link Problem} that names the field at fault. */
    Action build(String name, Registration given) {
        BulkAction handler = HttpAction.TYPE.equals(given.type()) ? http(given) : bean(given);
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
                settings);
    }

    private BulkAction http(Registration given) {
        String url = given.url();
        if (url == null) {
            throw Problem.invalid("url", "is required for an http action.");
        }
        if (Registration.present(given.settings()) != null) {
            throw Problem.invalid("settings", "is for actions written in Java, not for the http type.");
        }
        JsonNode secret = Registration.present(given.secret());
        if (secret != null && !secret.isString()) {
            throw Problem.invalid("secret", "must be text, or null to clear it.");
        }
        SigningKey key = secret == null ? null : SigningKey.parse("secret", secret.asString());
        return new HttpAction(
                poster,
                new Endpoint(
                        Endpoint.parseUrl("url", url),
                        key,
                        headers(given),
                        requireNonNullElse(given.timeout(), HTTP_TIMEOUT)));
    }

    private BulkAction bean(Registration given) {
        BulkAction bean = beans.stream()
                .filter(candidate -> candidate.type().equals(given.type()))
                .findAny()
                .orElseThrow(() -> {
                    String types = Stream.concat(
                                    Stream.of(HttpAction.TYPE), beans.stream().map(BulkAction::type))
                            .collect(Collectors.joining(", "));
                    return Problem.invalid(
                            "type",
                            (given.type() == null ? "is required" : Problem.quote(given.type()) + " is not known")
                                    + ". The types are " + types + ".");
                });
        if (given.url() != null
                || Registration.present(given.secret()) != null
                || !given.headersOrNone().isEmpty()) {
            throw Problem.invalid(
                    "type", "url, secret and headers belong to the http type. Give this type's own in settings.");
        }
        return bean;
    }

    private static Map<String, String> headers(Registration given) {
        Map<String, String> headers = new LinkedHashMap<>();
        given.headersOrNone().forEach((name, value) -> {
            if (!HEADER_NAME.matcher(name).matches() || OWN_HEADER.matcher(name).matches()) {
                throw Problem.invalid(
                        "headers", Problem.quote(name) + " is not a header name, or is one that Sluice sets itself.");
            }
            if (value == null || !HEADER_VALUE.matcher(value).matches()) {
                throw Problem.invalid("headers", name + " needs a value of up to 8192 printable ASCII characters.");
            }
            headers.put(name, value);
        });
        return headers;
    }

    private static Set<String> tenants(Registration given) {
        List<@Nullable String> names = given.tenants();
        if (names == null) {
            throw Problem.invalid("tenants", "is required. List who may use the action, or give [\"*\"] for all.");
        }
        Set<String> tenants = new HashSet<>();
        names.forEach(name ->
                tenants.add(Action.EVERY_TENANT.equals(name) ? Action.EVERY_TENANT : Names.check("tenants", name)));
        return tenants;
    }

    private static int upTo(int max, String field, int value) {
        if (value < 1 || value > max) {
            throw Problem.invalid(field, value + " is outside 1 to " + max + ".");
        }
        return value;
    }
}
