package dev.sluice.bulk.action;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What one attempt at one item came to. */
public final class ItemResult {

    /** How Sluice treats a result. More kinds may be added. */
    public enum Kind {
        SUCCEEDED,
        /** Final: the item is not attempted again in this round. */
        FAILED,
        /** Attempted again after a back-off. Says nothing about the target as a whole. */
        RETRYABLE,
        /** Retryable, and many in a row mean that the target is down. */
        UNAVAILABLE,
        /** As {@link #UNAVAILABLE}, but certainly no fault of the item: the target was never reached. */
        UNREACHABLE,
        /** As {@link #UNAVAILABLE}, and fewer calls at once might be accepted. */
        OVERLOADED,
        /** The target asked for a pause. The resource waits, or only the tenant if it is apart, and no attempt is spent. */
        DEFERRED,
        /** Taken back before it began, at the request of {@link OwnQueue#hold}. No attempt is spent. */
        WITHDRAWN,
        /** The credentials were refused. No attempt is spent, and the group pauses itself if that lasts. */
        UNAUTHORIZED,
        /** The target asked to wait, and not for how long. As {@link #OVERLOADED}, but no attempt is spent until {@code maxWait}. */
        THROTTLED
    }

    private static final ItemResult SUCCESS = new ItemResult(Kind.SUCCEEDED, null, null, null, Duration.ZERO);

    private final Kind kind;
    private final @Nullable String errorCode;
    private final @Nullable String error;
    private final @Nullable JsonNode response;
    private final Duration retryAfter;
    private final @Nullable JsonNode kept;

    private ItemResult(
            Kind kind,
            @Nullable String errorCode,
            @Nullable String error,
            @Nullable JsonNode response,
            Duration retryAfter) {
        this(kind, errorCode, error, response, retryAfter, null);
    }

    private ItemResult(
            Kind kind,
            @Nullable String errorCode,
            @Nullable String error,
            @Nullable JsonNode response,
            Duration retryAfter,
            @Nullable JsonNode kept) {
        this.kept = kept;
        this.kind = kind;
        this.errorCode = errorCode;
        this.error = error;
        this.response = response;
        this.retryAfter = retryAfter.isNegative() ? Duration.ZERO : retryAfter;
    }

    public static ItemResult succeeded() {
        return SUCCESS;
    }

    public static ItemResult succeeded(@Nullable JsonNode response) {
        return SUCCESS.withResponse(response);
    }

    /** A final failure. Failures are summarised by {@code errorCode}, so keep the set of codes small. */
    public static ItemResult failed(String errorCode, String error) {
        return failure(Kind.FAILED, errorCode, error);
    }

    public static ItemResult retryable(String errorCode, String error) {
        return failure(Kind.RETRYABLE, errorCode, error);
    }

    public static ItemResult unavailable(String errorCode, String error) {
        return failure(Kind.UNAVAILABLE, errorCode, error);
    }

    public static ItemResult unreachable(String errorCode, String error) {
        return failure(Kind.UNREACHABLE, errorCode, error);
    }

    public static ItemResult overloaded(String errorCode, String error) {
        return failure(Kind.OVERLOADED, errorCode, error);
    }

    public static ItemResult throttled(String errorCode, String error) {
        return failure(Kind.THROTTLED, errorCode, error);
    }

    public static ItemResult deferred(Duration retryAfter, String errorCode, String error) {
        return new ItemResult(Kind.DEFERRED, errorCode, error, null, retryAfter);
    }

    public static ItemResult unauthorized(String errorCode, String error) {
        return failure(Kind.UNAUTHORIZED, errorCode, error);
    }

    public static ItemResult withdrawn() {
        return new ItemResult(Kind.WITHDRAWN, null, null, null, Duration.ZERO);
    }

    private static ItemResult failure(Kind kind, String errorCode, String error) {
        return new ItemResult(kind, errorCode, error, null, Duration.ZERO);
    }

    /** This result with a response for the item's line in the results. */
    public ItemResult withResponse(@Nullable JsonNode response) {
        return new ItemResult(kind, errorCode, error, response, retryAfter, kept);
    }

    /** This result with an object of fields for the item in a group that follows. A null among them removes that field. */
    public ItemResult withKept(@Nullable JsonNode kept) {
        return new ItemResult(kind, errorCode, error, response, retryAfter, kept);
    }

    /** This result with other words for its failure. */
    public ItemResult withError(@Nullable String error) {
        return new ItemResult(kind, errorCode, error, response, retryAfter, kept);
    }

    public Kind kind() {
        return kind;
    }

    public @Nullable String errorCode() {
        return errorCode;
    }

    public @Nullable String error() {
        return error;
    }

    public @Nullable JsonNode kept() {
        return kept;
    }

    public @Nullable JsonNode response() {
        return response;
    }

    /** The pause that a {@link Kind#DEFERRED} result asks for; otherwise zero. */
    public Duration retryAfter() {
        return retryAfter;
    }

    @Override
    public String toString() {
        return errorCode == null ? kind.name() : kind + " " + errorCode + ": " + error;
    }
}
