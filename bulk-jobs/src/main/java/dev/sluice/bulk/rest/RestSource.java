package dev.sluice.bulk.rest;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.bulk.ExactJson;
import dev.sluice.bulk.action.ActionCall;
import dev.sluice.bulk.action.Item;
import dev.sluice.bulk.action.ItemResult;
import dev.sluice.bulk.action.SourceRequest;
import dev.sluice.bulk.credentials.Accounts;
import dev.sluice.bulk.http.Exchange;
import dev.sluice.bulk.http.Expectation;
import dev.sluice.bulk.http.Replies;
import dev.sluice.bulk.source.PageReader;
import dev.sluice.bulk.source.SourceFailure;
import dev.sluice.bulk.source.SourcePage;
import dev.sluice.bulk.source.SourceType;
import dev.sluice.bulk.template.Placeholder;
import dev.sluice.bulk.template.Values;
import dev.sluice.core.http.HttpCaller;
import dev.sluice.core.http.OutboundRequest;
import dev.sluice.core.http.Reply;
import dev.sluice.core.problem.Problem;
import java.net.URI;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.batch.infrastructure.item.ExecutionContext;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Pages through an API, by a cursor that its templates take or by the address that each reply gives. */
public final class RestSource implements SourceType {
    /** {@code request} has a source's placeholders. Without {@code nextFrom} it follows the Link header. */
    public record Paging(
            RequestTemplate.Source request,
            String itemsFrom,
            @Nullable String nextFrom,
            Duration timeout) {}

    private static final int MOST_REPLY_BYTES = 4 << 20;
    private static final Pattern OWN_PLACEHOLDER =
            Pattern.compile("(?<!\\{\\{)\\{\\{ *(?:params\\.(\\w+\\??)|(cursor\\??)) *}}");
    private static final Pattern OF_ACTIONS = Pattern.compile("(?<!\\{\\{)\\{\\{ *(item|index)");
    private static final Pattern COUNTS = Pattern.compile(
            "(?i)[?&\"](\\$|%24)?(page\\W{0,3}|page_?(no|num|number)|(page\\W{1,3}\\w{0,2})?(offset|number)\\W{0,3}(5D)?|skip|start_?(at|index)?)(=|\":\")(\\d+(&|$)|\\{\\{ *cursor)");

    /** No parameter has this name. */
    private static final String CURSOR = "$cursor";

    private static final String POSITION = "position";

    private final HttpCaller caller;
    private final RequestTemplate template;
    private final ReplyJudge judge;
    private final @Nullable Accounts connection;
    private final JsonPointer itemsFrom;
    private final @Nullable JsonPointer nextFrom;
    private final Duration timeout;
    private final List<String> params;
    private final boolean takesCursor;
    private final boolean cursorCounts;

    /** Throws a {@link Problem} that names the field at fault. */
    public RestSource(
            HttpCaller caller, Paging paging, ReplyJudge judge, @Nullable Accounts connection, Set<String> secrets) {
        RequestTemplate.Source given = paging.request();
        String templates = given.url() + "&" + given.headers().values() + given.body();
        if (OF_ACTIONS.matcher(templates).find()) {
            throw Problem.invalid(
                    "url",
                    "and a source's other templates have no item. They take {{params.NAME}}, {{tenant}} and {{cursor}}.");
        }
        List<MatchResult> used = OWN_PLACEHOLDER.matcher(templates).results().toList();
        this.params = used.stream()
                .flatMap(one -> Stream.ofNullable(one.group(1)))
                .distinct()
                .toList();
        this.takesCursor = used.stream().anyMatch(one -> one.group(2) != null);
        if (takesCursor && paging.nextFrom() == null) {
            throw Problem.invalid(
                    "nextFrom", "is required with {{cursor}}. Give the cursor's place in the reply, such as /next.");
        }
        this.cursorCounts = COUNTS.matcher(templates)
                .results()
                .anyMatch(found -> found.group().endsWith("cursor"));
        this.caller = caller;
        this.template = new RequestTemplate(asAction(given), secrets);
        this.judge = judge;
        this.connection = connection;
        this.itemsFrom = paging.itemsFrom().isEmpty()
                ? JsonPointer.empty()
                : Expectation.pointer("itemsFrom", paging.itemsFrom());
        this.nextFrom = paging.nextFrom() == null ? null : Expectation.pointer("nextFrom", paging.nextFrom());
        this.timeout = paging.timeout();
    }

    @Override
    public List<String> params() {
        return params;
    }

    @Override
    public PageReader reader(SourceRequest request) {
        return new Pages(request);
    }

    /** The parameters and the cursor become the fields of an item, so that they are filled in as safely as those. */
    private static RequestTemplate.Source asAction(RequestTemplate.Source given) {
        var headers = new LinkedHashMap<String, String>();
        given.headers().forEach((name, value) -> headers.put(name, asFields(value)));
        JsonNode body = given.body();
        return new RequestTemplate.Source(
                requireNonNullElse(given.method(), "GET"),
                asFields(given.url()),
                headers,
                body == null ? null : ExactJson.parse(asFields(body.toString())),
                null,
                body == null ? BodyFormat.NONE : given.bodyFormat(),
                1);
    }

    private static String asFields(String text) {
        return OWN_PLACEHOLDER
                .matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(
                        "{{item." + requireNonNullElse(found.group(1), "$" + found.group(2)) + "}}"));
    }

    private final class Pages implements PageReader, Exchange.Format {
        private final SourceRequest request;

        /** The cursor or the address of the next page. Empty for the first. */
        private String position = "";

        // Of the exchange in hand, which ends on another thread.
        private volatile @Nullable URI asked;
        private volatile @Nullable Reply answer;

        Pages(SourceRequest request) {
            this.request = request;
        }

        @Override
        public void open(ExecutionContext context) {
            position = context.getString(POSITION, "");
        }

        @Override
        public void update(ExecutionContext context) {
            context.putString(POSITION, position);
        }

        @Override
        public SourcePage read() {
            ObjectNode fields = ((ObjectNode) request.params()).deepCopy().put(CURSOR, position);
            var call = new PageCall(request, timeout, UUID.randomUUID().toString(), fields);
            ItemResult result = new Exchange(caller, this, judge.rules(), connection, call)
                    .send(call.id(), call.items())
                    .join()
                    .get(0);
            if (result.kind() != ItemResult.Kind.SUCCEEDED) {
                throw new SourceFailure(result);
            }
            return pageOf(requireNonNull(answer));
        }

        @Override
        public OutboundRequest request(ActionCall call, String id, List<Item> items, Map<String, String> credentials) {
            OutboundRequest first = template.fill(Values.of(call, items.get(0), credentials));
            // Checked again, since the source may have been moved to another host.
            URI url = takesCursor || position.isEmpty() ? first.url() : NextPage.resolve(first.url(), position);
            asked = url;
            return new OutboundRequest(first.method(), url, first.headers(), first.body());
        }

        @Override
        public int maxReplyBytes(ActionCall call, int items) {
            return MOST_REPLY_BYTES;
        }

        @Override
        public List<ItemResult> judge(ActionCall call, Reply reply, List<Item> items, Map<String, String> credentials) {
            answer = reply;
            return reply.isSuccess() && reply.extent() == Reply.Extent.TRUNCATED
                    ? List.of(Replies.unreadable("is over the limit of 4 MB. Ask for smaller pages"))
                    : judge.judge(reply, 1, List::of).stream()
                            .map(result -> result.withResponse(null))
                            .toList();
        }

        private SourcePage pageOf(Reply reply) {
            JsonNode body = Replies.bodyOf(reply);
            JsonNode items = body.at(itemsFrom);
            if (!items.isArray()) {
                throw SourceFailure.forGood("the reply has no list at " + Problem.quote(itemsFrom)
                        + ", which the source's itemsFrom names");
            }
            Optional<String> next = NextPage.in(reply, body, nextFrom)
                    .map(found -> takesCursor
                            ? found
                            : NextPage.resolve(requireNonNull(asked), found).toString());
            position = next.orElse(position);
            return new SourcePage(
                    items.valueStream().map(JsonNode::toString).toList(),
                    next.isEmpty(),
                    next.orElse(null),
                    next.isPresent() && isOffset(items.path(items.size() - 1)));
        }

        /** A number that is no value of the last item can only be a count. */
        private boolean isOffset(JsonNode lastItem) {
            if (!takesCursor) {
                return COUNTS.matcher(position).find();
            }
            return position.matches("\\d+")
                    && (cursorCounts
                            || lastItem.valueStream().map(Placeholder::textOf).noneMatch(position::equals));
        }
    }
}
