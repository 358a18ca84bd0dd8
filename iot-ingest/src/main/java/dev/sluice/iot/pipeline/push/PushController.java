package dev.sluice.iot.pipeline.push;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Needs;
import dev.sluice.core.access.Scope;
import dev.sluice.core.input.JsonRecords;
import dev.sluice.core.input.Upload;
import dev.sluice.core.problem.InputErrors;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.value.Quality;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Values")
@RestController
@ConditionalOnRole(Role.API)
class PushController {

    private static final int MAX_RECORD_CHARS = 32 * 1024;

    record Accepted(int accepted) {}

    /** Only for OpenAPI, since the route streams its body. */
    record NewValue(
            String device,
            String point,
            @Nullable Object value,
            @Nullable Object at,
            @Nullable Quality quality,
            @Nullable String reason) {}

    private final Pushes pushes;

    PushController(Pushes pushes) {
        this.pushes = pushes;
    }

    @Operation(
            summary = "Push values, as NDJSON or an array of {device, point, value, at?, quality?, reason?}",
            requestBody =
                    @io.swagger.v3.oas.annotations.parameters.RequestBody(
                            required = true,
                            content = {
                                @Content(
                                        mediaType = "application/x-ndjson",
                                        schema = @Schema(implementation = NewValue.class)),
                                @Content(
                                        mediaType = "application/json",
                                        schema = @Schema(implementation = NewValue[].class))
                            }))
    @PostMapping("/api/v1/values")
    @Needs(Scope.INGEST)
    @ResponseStatus(HttpStatus.ACCEPTED)
    Accepted pushValues(Caller caller, HttpServletRequest request) throws IOException {
        var errors = new InputErrors();
        Push push = pushes.begin();
        new PushParser(push, errors).parse(recordsOf(request));
        pushes.storeWhole(caller.tenant().id(), push, errors);
        return new Accepted(push.count());
    }

    private static JsonRecords recordsOf(HttpServletRequest request) throws IOException {
        Upload upload = Upload.of(request, Pushes.MAX_BYTES);
        if (upload.format() == Upload.Format.TABLE || upload.format() == Upload.Format.WORKBOOK) {
            throw Problem.of(
                    415, "unsupported-media-type", "Values are pushed as application/x-ndjson or application/json.");
        }
        return JsonRecords.withUncheckedKeys(upload.reader(), true, MAX_RECORD_CHARS);
    }
}
