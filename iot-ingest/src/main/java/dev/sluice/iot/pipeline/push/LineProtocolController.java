package dev.sluice.iot.pipeline.push;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Needs;
import dev.sluice.core.access.Scope;
import dev.sluice.core.input.Upload;
import dev.sluice.core.problem.InputError;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.stream.Collectors;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** InfluxDB's routes for writing. As there, a faulty line costs only itself, because clients drop a batch that gets a 400. */
@RestController
@ConditionalOnRole(Role.API)
public class LineProtocolController {

    public static final String V1 = "/write";
    public static final String V2 = "/api/v2/write";

    private static final int FAULTS_SHOWN = 20;

    private final Pushes pushes;

    LineProtocolController(Pushes pushes) {
        this.pushes = pushes;
    }

    public static boolean serves(HttpServletRequest request) {
        return request.getServletPath().equals(V1) || request.getServletPath().equals(V2);
    }

    /** The parameters that name a database or a bucket mean nothing here, since the key names the tenant. */
    @PostMapping({V1, V2})
    @Needs(Scope.INGEST)
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void write(Caller caller, HttpServletRequest request) throws IOException {
        // Asking for the body first keeps the server from reading it as a form, which is what curl calls it.
        Upload body = Upload.of(request, Pushes.MAX_BYTES);
        Precision precision = Precision.named(requireNonNullElse(request.getParameter("precision"), ""));
        var errors = new ArrayList<InputError>();
        Faults faults = (line, field, message) -> {
            if (errors.size() < FAULTS_SHOWN) {
                errors.add(line == 0 ? InputError.of("limit", message) : InputError.at(line, field, message));
            }
        };
        Push push = pushes.begin();
        new LineParser(push, faults, precision, body.reader()).parse();
        int stored = pushes.storeGood(caller, push, faults);
        if (!errors.isEmpty()) {
            throw Problem.of(
                    400,
                    "partial-write",
                    "partial write: " + stored + " values were stored, and these were not. "
                            + errors.stream().map(InputError::describe).collect(Collectors.joining(" ")));
        }
    }

    /** The influx command asks this before it writes. */
    @GetMapping("/ping")
    ResponseEntity<Void> ping() {
        return ResponseEntity.noContent()
                .header("X-Influxdb-Version", "1.6-sluice")
                .build();
    }
}
