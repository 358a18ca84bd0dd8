package dev.sluice.bulk.catalog;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.bulk.action.BulkAction;
import dev.sluice.bulk.credentials.Accounts;
import dev.sluice.bulk.credentials.BaseUrls;
import dev.sluice.bulk.credentials.Credentials;
import dev.sluice.bulk.email.EmailAction;
import dev.sluice.bulk.email.MailServer;
import dev.sluice.bulk.email.MessageTemplate;
import dev.sluice.bulk.http.HeaderRules;
import dev.sluice.bulk.http.HttpAction;
import dev.sluice.bulk.http.ReplyRules;
import dev.sluice.bulk.pull.PullActions;
import dev.sluice.bulk.rest.KeptFields;
import dev.sluice.bulk.rest.ReplyJudge;
import dev.sluice.bulk.rest.RequestTemplate;
import dev.sluice.bulk.rest.RestAction;
import dev.sluice.core.http.Endpoint;
import dev.sluice.core.http.HttpCaller;
import dev.sluice.core.http.SigningKey;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.WireFormat;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Makes the code that a registration's type names. Each refusal is a {@link Problem} that names the field at fault. */
@Component
class Handlers {
    private static final Duration HTTP_TIMEOUT = Duration.ofSeconds(30);
    private static final List<String> OWN_TYPES =
            List.of(HttpAction.TYPE, RestAction.TYPE, EmailAction.TYPE, PullActions.TYPE);
    private static final List<String> REST_FIELDS =
            List.of("method", "body", "itemBody", "bodyFormat", "succeedsWhen", "errorFrom", "results", "keep");
    private static final List<String> EMAIL_FIELDS = List.of("from", "to", "subject", "text", "html");
    private static final JsonMapper JSON = WireFormat.mapper();

    private final HttpCaller caller;
    private final MailServer mailServer;
    private final ObjectProvider<BulkAction> beans;
    private final PullActions pullActions;

    /** The beans are looked up late, so that an action may itself use Sluice's services. */
    Handlers(HttpCaller caller, MailServer mailServer, ObjectProvider<BulkAction> beans, PullActions pullActions) {
        this.caller = caller;

        this.mailServer = mailServer;
        this.beans = beans;
        this.pullActions = pullActions;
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

    Stream<BulkAction> builtIn() {
        return beans.stream().filter(BulkAction::builtIn);
    }

    /** A bean goes first, since one that is called rest or email may be older than Sluice's own type of that name. */
    BulkAction build(String name, Registration given, Map<String, String> secrets, @Nullable Accounts connection) {
        refuse(given, List.of("itemsFrom", "nextFrom", "query", "key", "loadFirst"), "sources");
        Optional<BulkAction> bean = beans.stream()
                .filter(candidate -> candidate.type().equals(given.type()))
                .findAny();
        if (bean.isPresent()) {
            refuse(given, List.of("replies"), "the http and rest types");
            refuseAddress(given);
            refuse(given, REST_FIELDS, "the rest type");
            refuse(given, EMAIL_FIELDS, "the email type");
            return bean.get();
        }
        return switch (String.valueOf(given.type())) {
            case HttpAction.TYPE -> http(given, connection);
            case RestAction.TYPE -> rest(given, secrets, connection);
            case EmailAction.TYPE -> email(given, secrets);
            case PullActions.TYPE -> pull(name, given);
            default -> throw unknownType(given.type());
        };
    }

    private BulkAction http(Registration given, @Nullable Accounts connection) {
        String url = required("url", given.url(), "an http action");
        refuse(given, List.of("settings", "secrets"), "actions written in Java, not for the http type");
        refuse(given, REST_FIELDS, "the rest type");
        refuse(given, EMAIL_FIELDS, "the email type");
        JsonNode secret = Registration.present(given.secret());
        if (secret != null && !secret.isString()) {
            throw Problem.invalid("secret", "must be text, or null to clear it.");
        }
        SigningKey key = secret == null ? null : SigningKey.parse("secret", secret.asString());
        return new HttpAction(
                caller,
                new Endpoint(
                        Endpoint.parseUrl("url", BaseUrls.fill("url", url, BaseUrls.SAMPLE)),
                        key,
                        HeaderRules.check(given.headersOrNone(), true),
                        requireNonNullElse(given.timeout(), HTTP_TIMEOUT)),
                url,
                new ReplyRules("replies", given.replies(), connection != null),
                connection);
    }

    private BulkAction rest(Registration given, Map<String, String> secrets, @Nullable Accounts connection) {
        refuse(given, List.of("settings"), "actions written in Java");
        refuse(given, List.of("secret"), "the http type. A rest action takes auth and credentials");
        refuse(given, EMAIL_FIELDS, "the email type");
        if (given.keep() != null && given.results() == null && requireNonNullElse(given.batchSize(), 1) > 1) {
            throw Problem.invalid("keep", "needs results in a batch, to know which part of the reply is whose.");
        }
        RequestTemplate.Source source = new RequestTemplate.Source(
                given.method(),
                required("url", given.url(), "a rest action"),
                HeaderRules.check(given.headersOrNone(), false),
                Registration.present(given.body()),
                Registration.present(given.itemBody()),
                given.bodyFormat(),
                requireNonNullElse(given.batchSize(), 1));
        return new RestAction(
                caller,
                new RequestTemplate(source, secrets.keySet()),
                new ReplyJudge(given.replies(), given.succeedsWhen(), given.errorFrom(), given.results()),
                new KeptFields(requireNonNullElse(given.keep(), Map.of())),
                connection,
                secrets);
    }

    private BulkAction pull(String name, Registration given) {
        refuse(given, List.of("settings", "secrets"), "actions written in Java");
        refuse(
                given,
                List.of("url", "secret", "replies", "auth", "credentials", "credentialsOf", "allowedHosts"),
                "actions that call an API");
        refuse(given, REST_FIELDS, "the rest type");
        refuse(given, EMAIL_FIELDS, "the email type");
        if (!given.headersOrNone().isEmpty()) {
            throw Problem.invalid("headers", "is for actions that call an API.");
        }
        return pullActions.named(name);
    }

    static Credentials credentialsIn(JsonNode given) {
        try {
            return JSON.treeToValue(given, Credentials.class);
        } catch (JacksonException e) {
            throw Problem.invalid(
                    "credentials",
                    "must be {token}, {username, password} or {clientId, clientSecret}, and may add refreshToken, baseUrl and values, each as text.");
        }
    }

    private BulkAction email(Registration given, Map<String, String> secrets) {
        refuse(given, List.of("settings"), "actions written in Java");
        refuse(given, REST_FIELDS, "the rest type");
        refuse(
                given,
                List.of("url", "secret", "replies", "auth", "credentials", "credentialsOf", "allowedHosts"),
                "actions that call an API");
        var source = new MessageTemplate.Source(
                required("from", given.from(), "an email action"),
                required("to", given.to(), "an email action"),
                required("subject", given.subject(), "an email action"),
                given.html() == null ? required("text", given.text(), "an email action with no html") : given.text(),
                given.html(),
                HeaderRules.check(given.headersOrNone(), false));
        MessageTemplate template = new MessageTemplate(source, secrets.keySet());
        if (!mailServer.isSet()) {
            throw Problem.invalid(
                    "type", "email needs a mail server. Set SPRING_MAIL_HOST on the api and worker nodes.");
        }
        return new EmailAction(mailServer, template, secrets);
    }

    private Problem unknownType(@Nullable String type) {
        String types = Stream.concat(OWN_TYPES.stream(), beans.stream().map(BulkAction::type))
                .distinct()
                .collect(Collectors.joining(", "));
        return Problem.invalid(
                "type",
                (type == null ? "is required" : Problem.quote(type) + " is not known") + ". The types are " + types
                        + ".");
    }

    private static void refuseAddress(Registration given) {
        if (given.url() != null
                || Registration.present(given.secret()) != null
                || !given.headersOrNone().isEmpty()) {
            throw Problem.invalid(
                    "type",
                    "url, secret and headers belong to the http type. A Java action takes settings and secrets.");
        }
    }

    private static void refuse(Registration given, List<String> fields, String whose) {
        ObjectNode sent = given.fields();
        for (String field : fields) {
            boolean noSecrets = field.equals("secrets") && given.secretsOrNone().isEmpty();
            if (sent.hasNonNull(field) && !noSecrets) {
                throw Problem.invalid(field, "is for " + whose + ".");
            }
        }
    }

    static String required(String field, @Nullable String value, String kind) {
        if (value == null) {
            throw Problem.invalid(field, "is required for " + kind + ".");
        }
        return value;
    }
}
