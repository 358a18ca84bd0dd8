package dev.sluice.bulk.http;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.sluice.bulk.SteadyClock;
import dev.sluice.bulk.action.ActionCall;
import dev.sluice.bulk.action.Item;
import dev.sluice.bulk.action.ItemResult;
import dev.sluice.bulk.credentials.Account;
import dev.sluice.bulk.credentials.Accounts;
import dev.sluice.bulk.credentials.Credentials;
import dev.sluice.bulk.credentials.SignIn;
import dev.sluice.bulk.credentials.SignInException;
import dev.sluice.bulk.template.UnusableItemException;
import dev.sluice.core.http.HttpCaller;
import dev.sluice.core.http.OutboundRequest;
import dev.sluice.core.http.Reply;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sends the items of one call: signed in, within its time, and in halves where a rule says that a bad item spoils a batch. */
public final class Exchange {
    /** The requests and replies of one type of action. */
    public interface Format {
        /** Throws an {@link UnusableItemException} for an item that doesn't fit. */
        OutboundRequest request(ActionCall call, String id, List<Item> items, Map<String, String> credentials);

        int maxReplyBytes(ActionCall call, int items);

        List<ItemResult> judge(ActionCall call, Reply reply, List<Item> items, Map<String, String> credentials);
    }

    private record Answer(Reply reply, List<ItemResult> results) {
        boolean isRefusal() {
            return results.stream().allMatch(result -> result.kind() == ItemResult.Kind.UNAUTHORIZED);
        }
    }

    private final HttpCaller caller;
    private final Format format;
    private final ReplyRules rules;
    private final @Nullable Accounts connection;
    private final ActionCall call;
    private final long deadline;
    private int calls;

    public Exchange(
            HttpCaller caller, Format format, ReplyRules rules, @Nullable Accounts connection, ActionCall call) {
        this.caller = caller;
        this.format = format;
        this.rules = rules;
        this.connection = connection;
        this.call = call;
        this.deadline = SteadyClock.SYSTEM.millis() + call.timeout().toMillis();
    }

    public CompletableFuture<List<ItemResult>> send(String id, List<Item> items) {
        // Within a stage, so that what is thrown at once is explained too.
        return completedFuture(items)
                .thenCompose(all -> connection == null
                        ? ask(format.request(call, id, all, Map.of()), all, Map.of())
                        : signedIn(connection.accountOf(call.tenant().id()), id, all))
                .thenCompose(answer -> items.size() > 1 && rules.splits(answer.reply())
                        ? inHalves(items)
                        : completedFuture(answer.results()))
                .exceptionally(failure ->
                        Collections.nCopies(items.size(), explain(requireNonNullElse(failure.getCause(), failure))));
    }

    public static List<ItemResult> joined(List<ItemResult> first, List<ItemResult> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    private ItemResult explain(Throwable failure) {
        if (failure instanceof UnusableItemException unusable) {
            return unusable.asResult();
        }
        if (failure instanceof SignInException refusal) {
            return refusal.result();
        }
        if (failure instanceof IOException broken) {
            return NetworkFailures.explain(broken, call.timeout());
        }
        throw new CompletionException(failure);
    }

    private CompletableFuture<List<ItemResult>> inHalves(List<Item> items) {
        List<Item> rest = items.subList(items.size() / 2, items.size());
        return sendPart(items.subList(0, items.size() / 2))
                .thenCompose(first ->
                        sendAfter(first.get(first.size() - 1), rest).thenApply(second -> joined(first, second)));
    }

    /** The second half is left for later if the target has asked to wait, or if the time is running out. */
    private CompletableFuture<List<ItemResult>> sendAfter(ItemResult last, List<Item> rest) {
        boolean ended = last.kind() == ItemResult.Kind.SUCCEEDED || last.kind() == ItemResult.Kind.FAILED;
        boolean hasTime =
                deadline - SteadyClock.SYSTEM.millis() > call.timeout().toMillis() / 3;
        if (ended && hasTime) {
            return sendPart(rest);
        }
        return completedFuture(
                Collections.nCopies(rest.size(), ended ? ItemResult.withdrawn() : last.withResponse(null)));
    }

    /** A part has an id of its own, or an idempotency key would get it the whole batch's answer. */
    private CompletableFuture<List<ItemResult>> sendPart(List<Item> part) {
        return send(
                call.id() + "_" + part.get(0).index() + "-"
                        + part.get(part.size() - 1).index(),
                part);
    }

    private CompletableFuture<Answer> signedIn(Account account, String id, List<Item> items) {
        OutboundRequest filled = format.request(call, id, items, account.fields());
        String baseUrl = account.fields().get(Credentials.BASE_URL);
        OutboundRequest request = filled.withPublicOnly(account.publicOnly()
                && baseUrl != null
                && URI.create(baseUrl).getHost().equalsIgnoreCase(filled.url().getHost()));
        return account.signIn()
                .thenCompose(signIn -> signIn.isEmpty()
                        ? ask(request, items, account.fields())
                        : askAndRenew(signIn.get(), request, items, account));
    }

    private CompletableFuture<Answer> askAndRenew(
            SignIn signIn, OutboundRequest request, List<Item> items, Account account) {
        return ask(signIn, request, items, account).thenCompose(answer -> {
            if (!answer.isRefusal()) {
                return completedFuture(answer);
            }
            return account.instead(signIn)
                    .thenCompose(renewed -> renewed.isPresent()
                            ? ask(renewed.get(), request, items, account)
                            : completedFuture(answer));
        });
    }

    private CompletableFuture<Answer> ask(SignIn signIn, OutboundRequest request, List<Item> items, Account account) {
        return ask(signIn.applyTo(request), items, account.fields()).thenApply(answer -> {
            if (!answer.isRefusal()) {
                signIn.noteAccepted();
            }
            return new Answer(answer.reply(), RedactedResults.of(answer.results(), signIn.redactor));
        });
    }

    /** Nothing is sent past the deadline, when the job may already be on its next attempt. */
    private CompletableFuture<Answer> ask(OutboundRequest request, List<Item> items, Map<String, String> credentials) {
        long left = deadline - SteadyClock.SYSTEM.millis();
        if (left <= 0) {
            return CompletableFuture.failedFuture(new SocketTimeoutException());
        }
        if (calls++ > 0 && call instanceof FurtherCalls counted) {
            counted.noteFurtherCall();
        }
        OutboundRequest traced = call.traceparent()
                .map(trace -> request.with("traceparent", trace))
                .orElse(request);
        return caller.send(traced, Duration.ofMillis(left), format.maxReplyBytes(call, items.size()))
                .thenApply(reply -> new Answer(reply, format.judge(call, reply, items, credentials)));
    }
}
