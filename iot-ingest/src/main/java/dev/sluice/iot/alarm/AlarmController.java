package dev.sluice.iot.alarm;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.core.access.Caller;
import dev.sluice.core.access.LabelParameter;
import dev.sluice.core.access.Labels;
import dev.sluice.core.access.Needs;
import dev.sluice.core.access.OpenToLimited;
import dev.sluice.core.access.Scope;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.Durations;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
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
    private static final int MAX_IDS = 1000;

    record AcknowledgeRequest(@Nullable String note) {}

    record AcknowledgeManyRequest(
            @Nullable List<String> ids, @Nullable String note) {}

    record Acknowledged(int acknowledged) {}

    record ShelveRequest(@JsonProperty("for") @Nullable Duration duration) {}

    private final AlarmLog alarms;

    AlarmController(AlarmLog alarms) {
        this.alarms = alarms;
    }

    @Operation(summary = "List alarms, newest first or the most severe first")
    @OpenToLimited
    @GetMapping
    @LabelParameter
    Page<Alarm> listAlarms(
            Caller caller,
            @ParameterObject AlarmFilter filter,
            @RequestParam(required = false) AlarmLog.@Nullable AlarmOrder sort,
            HttpServletRequest request,
            PageRequest page) {
        return alarms.list(
                        filter.where(caller, Labels.inQuery(request)),
                        requireNonNullElse(sort, AlarmLog.AlarmOrder.NEWEST),
                        page)
                .map(alarm -> alarm.shownTo(caller));
    }

    @Operation(summary = "Count the alarms that a list would give")
    @OpenToLimited
    @GetMapping("/counts")
    @LabelParameter
    AlarmLog.AlarmCounts countAlarms(Caller caller, @ParameterObject AlarmFilter filter, HttpServletRequest request) {
        return alarms.count(filter.where(caller, Labels.inQuery(request)));
    }

    @Operation(summary = "Acknowledge many alarms, or none if any is unknown")
    @OpenToLimited
    @PostMapping("/acknowledge")
    @Needs(Scope.ACKNOWLEDGE)
    Acknowledged acknowledgeAlarms(Caller caller, @RequestBody AcknowledgeManyRequest request) {
        if (request.ids() == null || request.ids().isEmpty() || request.ids().size() > MAX_IDS) {
            throw Problem.invalid("ids", "needs 1 to " + MAX_IDS + " ids of alarms.");
        }
        List<UUID> ids = request.ids().stream()
                .map(id ->
                        Names.uuid(String.valueOf(id)).orElseThrow(() -> Problem.notFound("alarm", String.valueOf(id))))
                .toList();
        Set<UUID> known = alarms.existing(caller, ids);
        for (UUID id : ids) {
            if (!known.contains(id)) {
                throw Problem.notFound("alarm", id);
            }
        }
        alarms.acknowledge(known, caller.actor(), checkedText("note", request.note()));
        return new Acknowledged(known.size());
    }

    @Operation(summary = "Show an alarm")
    @OpenToLimited
    @GetMapping("/{id}")
    Alarm getAlarm(Caller caller, @PathVariable String id) {
        return Names.uuid(id)
                .flatMap(uuid -> alarms.find(caller, uuid))
                .orElseThrow(() -> Problem.notFound("alarm", id));
    }

    @Operation(summary = "Record that someone has seen an alarm")
    @OpenToLimited
    @PostMapping("/{id}/acknowledge")
    @Needs(Scope.ACKNOWLEDGE)
    Alarm acknowledgeAlarm(
            Caller caller,
            @PathVariable String id,
            @RequestBody(required = false) @Nullable AcknowledgeRequest request) {
        alarms.acknowledge(
                List.of(getAlarm(caller, id).id()),
                caller.actor(),
                checkedText("note", request == null ? null : request.note()));
        return getAlarm(caller, id);
    }

    @Operation(summary = "Silence this alarm's rule on its point for a while")
    @PostMapping("/{id}/shelve")
    @Needs(Scope.ACKNOWLEDGE)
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
    @Needs(Scope.ACKNOWLEDGE)
    Alarm unshelveAlarm(Caller caller, @PathVariable String id) {
        alarms.unshelve(getAlarm(caller, id).id());
        return getAlarm(caller, id);
    }

    static @Nullable String checkedText(String field, @Nullable String text) {
        if (text != null && !NOTE.matcher(text).matches()) {
            throw Problem.invalid(field, "must be text of up to 2000 characters, with no NUL.");
        }
        return text;
    }
}
