package dev.sluice.app.web;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.core.problem.InputError;
import dev.sluice.core.problem.Problem;
import dev.sluice.iot.pipeline.push.LineProtocolController;
import io.swagger.v3.oas.annotations.media.Schema;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.util.StringUtils;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import tools.jackson.databind.json.JsonMapper;

/** Writes RFC 9457 problems straight to the response, whatever the request would accept. */
@RestControllerAdvice
public class ProblemWriter {
    private static final Logger log = LoggerFactory.getLogger(ProblemWriter.class);

    @Schema(name = "Problem")
    record Body(
            String type,
            String title,
            int status,
            String detail,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) List<InputError> errors) {}

    /** InfluxDB 1's clients read the first field, and InfluxDB 2's the others. */
    record InfluxBody(String error, String code, String message) {}

    private final JsonMapper json;

    ProblemWriter(JsonMapper json) {
        this.json = json;
    }

    @ExceptionHandler
    public void write(Exception failure, HttpServletRequest request, HttpServletResponse response) throws Exception {
        if (response.isCommitted()) {
            // The client has gone, perhaps in the middle of its upload.
            if (failure instanceof IOException || (failure instanceof Problem && response.getStatus() >= 400)) {
                return;
            }
            // The container then breaks the connection, so that half a download can't pass for a whole one.
            throw failure;
        }
        Problem problem = Problems.explain(failure).orElseGet(() -> {
            log.error("A request failed", failure);
            return Problems.ofStatus(500, "Sluice failed to handle this request. The node's log has the cause.");
        });
        boolean forInflux = LineProtocolController.serves(request);
        problem = forInflux ? asInfluxClientsRetry(problem) : problem;
        response.resetBuffer();
        response.setStatus(problem.status());
        response.setContentType(
                forInflux ? MediaType.APPLICATION_JSON_VALUE : MediaType.APPLICATION_PROBLEM_JSON_VALUE);
        response.setHeader(HttpHeaders.CONTENT_DISPOSITION, null);
        problem.retryAfter()
                .ifPresent(wait ->
                        response.setHeader(HttpHeaders.RETRY_AFTER, Long.toString(Math.max(1, wait.toSeconds()))));
        if (failure instanceof ErrorResponse standard) {
            standard.getHeaders().toSingleValueMap().forEach(response::setHeader);
        }
        if (problem.status() == 401) {
            response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer");
        }
        String title = StringUtils.capitalize(problem.type().replace('-', ' '));
        byte[] body = json.writeValueAsBytes(
                forInflux
                        ? new InfluxBody(problem.detail(), problem.type(), problem.detail())
                        : new Body(
                                "urn:sluice:problem:" + problem.type(),
                                title,
                                problem.status(),
                                problem.detail(),
                                problem.errors()));
        response.setContentLength(body.length);
        response.getOutputStream().write(body);
    }

    /** Telegraf drops a batch at any 4xx from InfluxDB 1, so what waiting mends must be a 503. */
    private static Problem asInfluxClientsRetry(Problem problem) {
        return Set.of(408, 409, 429).contains(problem.status())
                ? Problem.of(503, problem.type(), problem.detail())
                        .retryAfter(problem.retryAfter().orElse(Duration.ofSeconds(2)))
                : problem;
    }
}
