package dev.sluice.app.web;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.core.problem.InputError;
import dev.sluice.core.problem.Problem;
import io.swagger.v3.oas.annotations.media.Schema;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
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

    private final JsonMapper json;

    ProblemWriter(JsonMapper json) {
        this.json = json;
    }

    @ExceptionHandler
    public void write(Exception failure, HttpServletResponse response) throws Exception {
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
        response.resetBuffer();
        response.setStatus(problem.status());
        response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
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
        byte[] body = json.writeValueAsBytes(new Body(
                "urn:sluice:problem:" + problem.type(), title, problem.status(), problem.detail(), problem.errors()));
        response.setContentLength(body.length);
        response.getOutputStream().write(body);
    }
}
