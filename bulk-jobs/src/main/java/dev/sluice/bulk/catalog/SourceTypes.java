package dev.sluice.bulk.catalog;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.bulk.action.ItemSource;
import dev.sluice.bulk.credentials.Accounts;
import dev.sluice.bulk.credentials.Credentials;
import dev.sluice.bulk.http.HeaderRules;
import dev.sluice.bulk.rest.ReplyJudge;
import dev.sluice.bulk.rest.RequestTemplate;
import dev.sluice.bulk.rest.RestAction;
import dev.sluice.bulk.rest.RestSource;
import dev.sluice.bulk.source.PlugInSource;
import dev.sluice.bulk.source.SourceType;
import dev.sluice.bulk.source.SqlSource;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.http.HttpCaller;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.Durations;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Component;
import tools.jackson.databind.node.JsonNodeFactory;

/** Checks a source's registration, and makes a source of it with the type that it names. */
@Component
class SourceTypes {
    private static final Set<String> OF_ALL =
            Set.of("name", "type", "tenants", "resourceKey", "maxAttempts", "loadFirst");
    private static final Set<String> OF_SQL = Set.of("url", "query", "key", "auth", "credentials", "timeout");
    private static final Set<String> OF_REST = Set.of(
            "url",
            "method",
            "headers",
            "body",
            "bodyFormat",
            "auth",
            "credentials",
            "credentialsOf",
            "allowedHosts",
            "secrets",
            "replies",
            "succeedsWhen",
            "errorFrom",
            "itemsFrom",
            "nextFrom",
            "timeout");

    private final ActionTypes actionTypes;
    private final HttpCaller caller;
    private final ObjectProvider<ItemSource> plugIns;

    SourceTypes(ActionTypes actionTypes, HttpCaller caller, ObjectProvider<ItemSource> plugIns) {
        this.actionTypes = actionTypes;
        this.caller = caller;
        this.plugIns = plugIns;
    }

    /** Throws a {@link Problem} that names the field at fault. */
    RegisteredSource build(String name, Registration given, Registration owner, Map<TenantId, Credentials> own) {
        ActionTypes.tenants(given);
        Action.Secrets secrets = actionTypes.secretsOf(given, owner, own);
        return new RegisteredSource(
                name,
                typeOf(given, secrets),
                Names.check("resourceKey", resourceKeyOf(name, given)),
                ActionTypes.upTo(100, "maxAttempts", requireNonNullElse(given.maxAttempts(), 8)),
                Boolean.TRUE.equals(given.loadFirst()),
                requireNonNullElse(Registration.present(given.settings()), JsonNodeFactory.instance.objectNode()),
                secrets);
    }

    static String resourceKeyOf(String name, Registration given) {
        return requireNonNullElse(given.resourceKey(), name);
    }

    private SourceType typeOf(Registration given, Action.Secrets secrets) {
        return switch (String.valueOf(given.type())) {
            case RestAction.TYPE -> rest(given, secrets);
            case SqlSource.TYPE -> sql(given, secrets.connection());
            default -> plugIn(given);
        };
    }

    private SourceType rest(Registration given, Action.Secrets secrets) {
        allowOnly(given, OF_REST);
        var request = new RequestTemplate.Source(
                given.method(),
                Handlers.required("url", given.url(), "a rest source"),
                HeaderRules.check(given.headersOrNone(), false),
                Registration.present(given.body()),
                null,
                given.bodyFormat(),
                1);
        return new RestSource(
                caller,
                new RestSource.Paging(
                        request,
                        Handlers.required("itemsFrom", given.itemsFrom(), "a rest source"),
                        given.nextFrom(),
                        timeoutOf(given)),
                new ReplyJudge(given.replies(), given.succeedsWhen(), given.errorFrom(), null),
                secrets.connection(),
                secrets.named().keySet());
    }

    private static SourceType sql(Registration given, @Nullable Accounts connection) {
        allowOnly(given, OF_SQL);
        if (connection == null || given.sharedCredentials() == null) {
            throw Problem.invalid("credentials", "are required for a sql source, as {username, password}.");
        }
        return new SqlSource(
                Handlers.required("url", given.url(), "a sql source"),
                Handlers.required("query", given.query(), "a sql source"),
                Handlers.required("key", given.key(), "a sql source"),
                connection,
                timeoutOf(given));
    }

    private SourceType plugIn(Registration given) {
        ItemSource plugIn = plugIns.stream()
                .filter(one -> one.type().equals(given.type()))
                .findAny()
                .orElseThrow(() -> Problem.invalid(
                        "type",
                        "must be one of "
                                + Stream.concat(
                                                Stream.of(RestAction.TYPE, SqlSource.TYPE),
                                                plugIns.stream().map(ItemSource::type))
                                        .collect(Collectors.joining(", "))
                                + "."));
        allowOnly(given, Set.of("settings", "secrets"));
        return new PlugInSource(plugIn);
    }

    private static Duration timeoutOf(Registration given) {
        return Durations.within(
                "timeout",
                requireNonNullElse(given.timeout(), Duration.ofSeconds(30)),
                Duration.ofMillis(10),
                Duration.ofHours(1));
    }

    private static void allowOnly(Registration given, Set<String> own) {
        given.fields().forEachEntry((field, value) -> {
            boolean isSet = !value.isNull() && !(value.isObject() && value.isEmpty());
            if (isSet && !OF_ALL.contains(field) && !own.contains(field)) {
                throw Problem.invalid(field, "is not for a source of the type " + given.type() + ".");
            }
        });
    }
}
