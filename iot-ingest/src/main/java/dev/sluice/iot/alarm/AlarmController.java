package dev.sluice.iot.alarm;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.core.access.Caller;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.Durations;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Alarms")
@RestController
@RequestMapping("/api/v1/alarms")
@ConditionalOnRole(Role.API)
class AlarmController {

    private static final Pattern NOTE = Pattern.compile("[^\\x00\\p{Cs}]{0,2000}");
    private static final Pattern ID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    record AcknowledgeRequest(@Nullable String note) {}

    record ShelveRequest(@JsonProperty("for") @Nullable Duration duration) {}

    private final AlarmLog alarms;

    AlarmController(AlarmLog alarms) {
        this.alarms = alarms;
    }

    @Operation(summary = "List alarms, newest first")
    @GetMapping
    Page<Alarm> listAlarms(
            Caller caller,
            @RequestParam(required = false) Alarm.@Nullable AlarmState state,
            @RequestParam(required = false) @Nullable Severity severity,
            @RequestParam(required = false) @Nullable String rule,
            @RequestParam(required = false) @Nullable String device,
            @RequestParam(required = false) @Nullable String point,
            PageRequest page) {
        return alarms.newestFirst(
                new AlarmLog.Filter(caller.tenantIdOrNull(), state, severity, rule, device, point), page);
    }

    @Operation(summary = "Show an alarm")
    @GetMapping("/{id}")
    Alarm getAlarm(Caller caller, @PathVariable String id) {
        Optional<Alarm> alarm =
                ID.matcher(id).matches() ? alarms.find(caller.tenantIdOrNull(), UUID.fromString(id)) : Optional.empty();
        return alarm.orElseThrow(() -> Problem.notFound("alarm", id));
    }

    @Operation(summary = "Record that someone has seen an alarm")
    @PostMapping("/{id}/acknowledge")
    Alarm acknowledgeAlarm(
            Caller caller,
            @PathVariable String id,
            @RequestBody(required = false) @Nullable AcknowledgeRequest request) {
        Alarm alarm = getAlarm(caller, id);
        String note = request == null ? null : request.note();
        if (note != null && !NOTE.matcher(note).matches()) {
            throw Problem.invalid("note", "must be text of up to 2000 characters, with no NUL.");
        }
        alarms.acknowledge(alarm.id(), note);
        return getAlarm(caller, id);
    }

    @Operation(summary = "Silence this alarm's rule on its point for a while")
    @PostMapping("/{id}/shelve")
    Alarm shelveAlarm(Caller caller, @PathVariable String id, @RequestBody ShelveRequest request) {
        Alarm alarm = getAlarm(caller, id);
        if (request.duration() == null) {
            throw Problem.invalid("for", "is required, as in 2h. A shelf always ends by itself.");
        }
        alarms.shelve(
                alarm.id(), Durations.within("for", request.duration(), Duration.ofSeconds(1), Duration.ofDays(365)));
        return getAlarm(caller, id);
    }

    @Operation(summary = "End a shelf early")
    @PostMapping("/{id}/unshelve")
    Alarm unshelveAlarm(Caller caller, @PathVariable String id) {
        alarms.unshelve(getAlarm(caller, id).id());
        return getAlarm(caller, id);
    }
}
