package dev.sluice.bulk.rest;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.bulk.action.ActionCall;
import dev.sluice.bulk.action.BulkAction;
import dev.sluice.bulk.action.Item;
import dev.sluice.bulk.action.ItemProblem;
import dev.sluice.bulk.action.ItemResult;
import dev.sluice.bulk.credentials.Accounts;
import dev.sluice.bulk.credentials.BaseUrls;
import dev.sluice.bulk.credentials.Credentials;
import dev.sluice.bulk.http.Exchange;
import dev.sluice.bulk.http.NonBlocking;
import dev.sluice.bulk.http.Replies;
import dev.sluice.bulk.template.Previewable;
import dev.sluice.bulk.template.UnusableItemException;
import dev.sluice.bulk.template.Values;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.http.HttpCaller;
import dev.sluice.core.http.OutboundRequest;
import dev.sluice.core.http.Reply;
import dev.sluice.core.secret.Redactor;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Fills a request with a job's items, and reads the API's reply. */
public final class RestAction implements BulkAction, NonBlocking, Previewable, Exchange.Format {
    public static final String TYPE = "rest";

    private final HttpCaller caller;
    private final RequestTemplate template;
    private final ReplyJudge judge;
    private final KeptFields kept;
    private final @Nullable Accounts connection;
    private final Map<String, String> secrets;

    public RestAction(
            HttpCaller caller,
            RequestTemplate template,
            ReplyJudge judge,
            KeptFields kept,
            @Nullable Accounts connection,
            Map<String, String> secrets) {
        this.caller = caller;
        this.template = template;
        this.judge = judge;
        this.kept = kept;
        this.connection = connection;
        this.secrets = secrets;
    }

    @Override
    public Executor loop() {
        return caller.loop();
    }

    @Override
    public String type() {
        return TYPE;
    }

    @Override
    public List<ItemProblem> check(Tenant tenant, JsonNode item) {
        Values values = Values.forCheck(tenant, secrets, item);
        return UnusableItemException.problemsOf(() -> {
            template.check(values);
            judge.check(values);
        });
    }

    /** A group keeps its batch size when its action is edited, so a job may hold more items than a request takes. */
    @Override
    public CompletionStage<List<ItemResult>> perform(ActionCall call) {
        var exchange = new Exchange(caller, this, judge.rules(), connection, call);
        List<Item> items = call.items();
        if (template.isBatched() || items.size() == 1) {
            return exchange.send(call.id(), items);
        }
        CompletableFuture<List<ItemResult>> results = CompletableFuture.completedFuture(List.of());
        for (Item item : items) {
            results = results.thenCompose(
                    earlier -> exchange.send(item.id(), List.of(item)).thenApply(one -> Exchange.joined(earlier, one)));
        }
        return results;
    }

    @Override
    public JsonNode preview(ActionCall call) {
        Optional<Accounts> known = Optional.ofNullable(connection);
        Map<String, String> shown = known.flatMap(one -> one.ownOf(call.tenant().id()))
                .map(Credentials::baseUrl)
                .map(url -> Map.of(Credentials.BASE_URL, BaseUrls.withoutSlash(url)))
                .orElse(Map.of());
        OutboundRequest request = request(call, call.id(), call.items(), shown);
        ObjectNode preview = JsonNodeFactory.instance
                .objectNode()
                .put("method", request.method())
                .put("url", request.url().toString());
        ObjectNode headers = preview.putObject("headers");
        request.headers()
                .forEach((name, value) -> headers.put(name, template.showsHeader(name) ? value : Redactor.HIDDEN));
        known.map(Accounts::auth)
                .ifPresent(auth -> headers.put(requireNonNullElse(auth.header(), "Authorization"), Redactor.HIDDEN));
        return preview.put("body", request.body());
    }

    @Override
    public OutboundRequest request(ActionCall call, String id, List<Item> items, Map<String, String> credentials) {
        List<Values> values = valuesOf(call, items, credentials);
        values.forEach(judge::check);
        return template.isBatched() ? template.fillBatch(id, values) : template.fill(values.get(0));
    }

    @Override
    public int maxReplyBytes(ActionCall call, int items) {
        return Replies.maxBytes(items, template.isBatched());
    }

    @Override
    public List<ItemResult> judge(ActionCall call, Reply reply, List<Item> items, Map<String, String> credentials) {
        return judge.judge(reply, items.size(), () -> valuesOf(call, items, credentials)).stream()
                .map(kept::addTo)
                .toList();
    }

    private static List<Values> valuesOf(ActionCall call, List<Item> items, Map<String, String> credentials) {
        return items.stream().map(item -> Values.of(call, item, credentials)).toList();
    }
}
