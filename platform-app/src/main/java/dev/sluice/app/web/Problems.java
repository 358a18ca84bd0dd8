package dev.sluice.app.web;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.problem.InputError;
import dev.sluice.core.problem.Outages;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.WireNames;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.tomcat.util.http.InvalidParameterException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.util.ClassUtils;
import org.springframework.web.ErrorResponse;
import org.springframework.web.HttpMediaTypeNotSupportedException;
import org.springframework.web.bind.MethodArgumentNotValidException;
import org.springframework.web.bind.MissingServletRequestParameterException;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.method.annotation.MethodArgumentTypeMismatchException;
import org.springframework.web.servlet.NoHandlerFoundException;
import org.springframework.web.servlet.resource.NoResourceFoundException;
import tools.jackson.core.JacksonException;

/** Turns whatever a route threw into the problem that its client should see. */
final class Problems {
    private Problems() {}

    /** Empty for a fault of ours. */
    static Optional<Problem> explain(Throwable failure) {
        return cause(failure, Problem.class)
                .or(() -> Optional.of(failure).filter(Outages::isRedisFull).map(full -> redisFull()))
                .or(() -> Outages.dependency(failure)
                        .map(server -> Problem.unavailable(server + " is not answering. Try again shortly.")))
                .or(() -> cause(failure, SQLException.class).flatMap(Problems::refusedByDatabase))
                .or(() -> Optional.ofNullable(badRequest(failure)));
    }

    static Problem ofStatus(int status, String detail) {
        HttpStatus known = Objects.requireNonNullElse(HttpStatus.resolve(status), HttpStatus.INTERNAL_SERVER_ERROR);
        return Problem.of(status, WireNames.of(known), detail);
    }

    private static Problem redisFull() {
        return Problem.of(
                        503,
                        "redis-full",
                        "Redis has reached its maxmemory. It drains as values are stored, so try again shortly.")
                .retryAfter(Duration.ofSeconds(5));
    }

    private static @Nullable Problem badRequest(Throwable failure) {
        if (failure instanceof HttpMessageNotReadableException) {
            return Problem.invalid(List.of(cause(failure, JacksonException.class)
                    .map(JsonFaults::explain)
                    .orElse(InputError.of("body", "a JSON object is required."))));
        } else if (failure instanceof MethodArgumentNotValidException invalid && invalid.hasFieldErrors()) {
            return Problem.invalid(invalid.getFieldErrors().stream()
                    .map(error -> InputError.of(error.getField(), error.getDefaultMessage() + "."))
                    .toList());
        } else if (failure instanceof MethodArgumentTypeMismatchException mismatch) {
            return wrongParameter(mismatch);
        } else if (failure instanceof MissingServletRequestParameterException missing) {
            return Problem.invalid(missing.getParameterName(), "this query parameter is required.");
        } else if (failure instanceof InvalidParameterException) {
            return Problem.invalid("query", "is not percent-encoded UTF-8.");
        } else if (failure instanceof HttpMediaTypeNotSupportedException type) {
            return ofStatus(
                    415,
                    "Content-Type " + Problem.quote(type.getContentType())
                            + " is not supported here. Send Content-Type: application/json.");
        } else if (failure instanceof NoResourceFoundException || failure instanceof NoHandlerFoundException) {
            return ofStatus(
                    404,
                    "There is no such route on this node. The routes are listed at /swagger-ui.html on nodes with the api role.");
        } else if (failure instanceof ErrorResponse response
                && response.getStatusCode().value() != 500) {
            return ofStatus(
                    response.getStatusCode().value(),
                    String.valueOf(response.getBody().getDetail()));
        }
        return null;
    }

    private static Problem wrongParameter(MethodArgumentTypeMismatchException mismatch) {
        if (mismatch.getParameter().hasParameterAnnotation(PathVariable.class)) {
            return Problem.notFound(mismatch.getName(), String.valueOf(mismatch.getValue()));
        }
        Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(
                Objects.requireNonNullElse(mismatch.getRequiredType(), String.class));
        boolean explained = type == Duration.class || type == Instant.class || type == UUID.class;
        return Problem.invalid(
                mismatch.getName(),
                explained
                        ? String.valueOf(cause(requireNonNull(mismatch.getCause()), IllegalArgumentException.class)
                                .map(Throwable::getMessage)
                                .orElse("is not valid."))
                        : "must be " + JsonFaults.expected(type) + ", not " + Problem.quote(mismatch.getValue()) + ".");
    }

    private static Optional<Problem> refusedByDatabase(SQLException refusal) {
        return Optional.ofNullable(
                switch (String.valueOf(refusal.getSQLState())) {
                    case "22021", "22P05" ->
                        Problem.invalid("text", "holds a NUL or half of a surrogate pair, which can't be stored.");
                    case "23503", "23001" ->
                        Problem.conflict("This is still in use, or what it refers to has just been deleted.");
                    case "40P01" ->
                        Problem.unavailable("Other work needed the same rows at the same moment. Try again.");
                    default -> null;
                });
    }

    private static <T> Optional<T> cause(Throwable failure, Class<T> type) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst();
    }
}
