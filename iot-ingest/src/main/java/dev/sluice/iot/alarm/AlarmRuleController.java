package dev.sluice.iot.alarm;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Scope;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.Times;
import dev.sluice.iot.device.catalog.PointPattern;
import dev.sluice.iot.device.catalog.PointSelector;
import dev.sluice.iot.pipeline.ingest.IngestStreams;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@Tag(name = "Alarms")
@RestController
@RequestMapping("/api/v1/alarm-rules")
@ConditionalOnRole(Role.API)
class AlarmRuleController {

    /** {@code warnings} say why it can't fire, or can't notify. */
    record RuleView(
            String tenant,
            String name,
            List<PointPattern> points,
            Condition condition,
            @Nullable Object threshold,
            @Nullable Double clearAt,
            @JsonProperty("for") Duration delay,
            Severity severity,
            @JsonProperty("notify") List<NotifyStep> steps,
            String timeZone,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            String activeDuring,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            String message,

            int matchedPoints,
            List<String> warnings) {}

    private final AlarmRules rules;
    private final AlarmRuleStore store;
    private final IngestStreams ingest;
    private final RuleReview review;
    private final Notices notices;
    private final SentMessages sent;

    AlarmRuleController(
            AlarmRules rules,
            AlarmRuleStore store,
            IngestStreams ingest,
            RuleReview review,
            Notices notices,
            SentMessages sent) {
        this.review = review;
        this.notices = notices;
        this.store = store;
        this.ingest = ingest;
        this.rules = rules;
        this.sent = sent;
    }

    @Operation(summary = "Create or replace an alarm rule")
    @PutMapping("/{name}")
    RuleView putAlarmRule(
            Caller caller,
            @PathVariable String name,
            @RequestParam(defaultValue = "false") boolean dryRun,
            @RequestBody RuleRequest request) {
        var rule = new AlarmRule(
                0,
                caller.tenant(),
                Names.check("name", name),
                PointSelector.parse(request.points()),
                request.trigger(),
                requireNonNullElse(request.severity(), Severity.WARNING),
                NotifyStep.check(request.steps(), request::zoneOfHours),
                Times.zone(request.timeZone()),
                request.checkedMessage());
        if (!rule.steps().isEmpty()) {
            caller.require(Scope.SUBMIT);
            notices.check(rule);
        }
        if (dryRun) {
            return view(rule);
        }
        store.save(rule);
        ingest.announceNewSettings();
        return getAlarmRule(caller, name);
    }

    @Operation(summary = "Show an alarm rule")
    @GetMapping("/{name}")
    RuleView getAlarmRule(Caller caller, @PathVariable String name) {
        return view(named(caller.tenant(), name));
    }

    @Operation(summary = "List alarm rules")
    @GetMapping
    Page<RuleView> listAlarmRules(Caller caller, PageRequest page) {
        return page.slice(rules.fresh().visibleTo(caller), rule -> rule.tenant().name() + "\n" + rule.name())
                .map(this::view);
    }

    @Operation(summary = "Delete an alarm rule. Its active alarms clear, and its past alarms stay")
    @DeleteMapping("/{name}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void deleteAlarmRule(Caller caller, @PathVariable String name) {
        store.delete(named(caller.tenant(), name));
    }

    private AlarmRule named(Tenant tenant, String name) {
        return Optional.ofNullable(rules.fresh().named(tenant.id(), name))
                .orElseThrow(() -> Problem.notFound("alarm rule", name));
    }

    private RuleView view(AlarmRule rule) {
        Trigger trigger = rule.trigger();
        RuleReview.Verdict verdict = review.of(rule);
        return new RuleView(
                rule.tenant().name(),
                rule.name(),
                rule.points().patterns(),
                trigger.condition(),
                trigger.threshold(),
                trigger.clearAt(),
                Duration.ofMillis(trigger.delay()),
                rule.severity(),
                rule.steps(),
                rule.timeZone().getId(),
                trigger.hours() == null ? null : trigger.hours().text(),
                rule.message(),
                verdict.matchedPoints(),
                Stream.of(verdict.warnings(), notices.refusals(rule), sent.failures(rule))
                        .flatMap(List::stream)
                        .toList());
    }
}
