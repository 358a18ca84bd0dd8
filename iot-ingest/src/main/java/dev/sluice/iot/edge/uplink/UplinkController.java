package dev.sluice.iot.edge.uplink;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.access.Caller;
import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.secret.SecretBox;
import dev.sluice.iot.device.question.StoredQuestions;
import dev.sluice.iot.device.write.StoredWrites;
import dev.sluice.iot.driver.polling.StoredDevices;
import io.swagger.v3.oas.annotations.Hidden;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.core.JacksonException;

/** The routes of edges. They are no part of the REST API, and take only a site's key. */
@Hidden
@RestController
@ConditionalOnRole(Role.API)
class UplinkController {
    private static final int MAX_BYTES = 8 << 20;
    private static final int HELD_FOR_A_BYTE = 4;

    private static final Map<String, Class<?>> CALLS = Stream.of(UplinkCall.class.getPermittedSubclasses())
            .collect(Collectors.toMap(UplinkCall::routeOf, call -> call));

    private final Function<Caller.SiteKeyId, SiteAccess> access;
    private final ParcelIntake intake;

    UplinkController(
            JdbcClient jdbc,
            StoredDevices devices,
            StoredWrites writes,
            StoredQuestions questions,
            Sites sites,
            SecretBox secrets,
            ParcelIntake intake) {
        this.access = key -> new SiteAccess(
                key.site(),
                key.id(),
                new SiteLeases(jdbc, key.site()),
                devices.of(key.site()),
                writes.of(key.site()),
                questions.of(key.site()),
                sites,
                secrets);
        this.intake = intake;
    }

    @PostMapping(Wire.PATH + "{name}")
    ResponseEntity<byte[]> call(
            Caller caller,
            @PathVariable String name,
            @RequestHeader(name = Wire.SITE_HEADER, required = false) @Nullable String expected,
            InputStream request) {
        String site = caller.siteKey().site();
        if (expected != null && !expected.equals(site)) {
            throw Problem.of(
                    403,
                    "wrong-site",
                    "This key is for the site " + Problem.quote(site) + ", and the edge's data folder belongs to "
                            + Problem.quote(expected) + ". Use that site's key, or another SLUICE_DATA_DIR.");
        }
        if (!name.equals(Parcel.ROUTE) && !CALLS.containsKey(name)) {
            throw Problem.of(
                    404,
                    "unknown-call",
                    "This centre has no call " + Problem.quote(name) + ". Upgrade the centre before its edges.");
        }
        try {
            byte[] body = read(request);
            Object reply = name.equals(Parcel.ROUTE)
                    ? intake.accept(site, body)
                    : ((UplinkCall<?>) Wire.JSON.readValue(body, requireNonNull(CALLS.get(name))))
                            .answer(access.apply(caller.siteKey()));
            return ResponseEntity.ok()
                    .contentType(MediaType.valueOf(Wire.MEDIA_TYPE))
                    .body(Wire.zip(Wire.JSON.writeValueAsBytes(reply)));
        } catch (IOException | JacksonException | IllegalArgumentException e) {
            throw Problem.invalid("body", "can't be read: " + Problem.shorten(String.valueOf(e.getMessage())));
        }
    }

    private static byte[] read(InputStream request) throws IOException {
        byte[] body = BoundedInputStream.builder()
                .setInputStream(new GZIPInputStream(request))
                .setAfterRead(bytes -> RequestMemory.hold((long) Math.max(bytes, 0) * HELD_FOR_A_BYTE))
                .get()
                .readNBytes(MAX_BYTES + 1);
        if (body.length > MAX_BYTES) {
            throw Problem.tooLarge("The body is over the limit of " + MAX_BYTES + " bytes.");
        }
        return body;
    }
}
