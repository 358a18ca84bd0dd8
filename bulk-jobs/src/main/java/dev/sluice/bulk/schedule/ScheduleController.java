package dev.sluice.bulk.schedule;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.bulk.BulkSettings;
import dev.sluice.bulk.ExactJson;
import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.catalog.Actions;
import dev.sluice.bulk.catalog.Sources;
import dev.sluice.bulk.group.Priority;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.bulk.read.ItemReader;
import dev.sluice.bulk.read.ReadOptions;
import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Needs;
import dev.sluice.core.access.Scope;
import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.wire.CronTimes;
import dev.sluice.core.wire.Durations;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.io.StringReader;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

@RestController
@ConditionalOnRole(Role.API)
@RequestMapping("/api/v1/schedules")
@Tag(name = "Schedules")
class ScheduleController {
    private final Schedules schedules;
    private final ScheduleFiring firing;
    private final Actions actions;
    private final BulkSettings settings;
    private final Sources sources;

    ScheduleController(
            Schedules schedules, ScheduleFiring firing, Actions actions, BulkSettings settings, Sources sources) {
        this.sources = sources;
        this.schedules = schedules;
        this.firing = firing;
        this.actions = actions;
        this.settings = settings;
    }

    @Operation(summary = "Save a schedule or, with dryRun, only check it and show its next times")
    @PutMapping("/{name}")
    ScheduleBody putSchedule(
            Caller caller,
            @PathVariable String name,
            @RequestParam(defaultValue = "false") boolean dryRun,
            @RequestBody ScheduleBody body) {
        Action action = usable(caller, required("action", body.action()));
        String cron = required("cron", body.cron());
        String timeZone = required("timeZone", body.timeZone());
        Instant nextAt = CronTimes.parse(cron, timeZone)
                .after(InstallationTime.now())
                .filter(time -> !Boolean.FALSE.equals(body.enabled()))
                .orElse(null);
        String items = contentOf(caller, body);
        int count = body.source() != null
                ? 0
                : new ItemReader(caller.tenant(), action, settings, ReadOptions.NONE, (line, json, fault) -> {})
                        .readJson(new StringReader(items), true)
                        .total();
        Duration expireAfter = Durations.within(
                "expireAfter",
                requireNonNullElse(body.expireAfter(), Duration.ofHours(1)),
                Duration.ofSeconds(5),
                Duration.ofDays(7));
        Schedule schedule = new Schedule(
                0,
                caller.tenant(),
                Names.check("name", name),
                action.name(),
                cron,
                timeZone,
                requireNonNullElse(body.priority(), Priority.NORMAL),
                expireAfter,
                count,
                caller.actor(),
                nextAt,
                null,
                body.source());
        if (dryRun) {
            return ScheduleBody.of(schedule, null, List.of(), true);
        }
        schedules.save(schedule, items);
        return getSchedule(caller, name);
    }

    @Operation(summary = "Read a schedule, with its next times and its latest runs")
    @GetMapping("/{name}")
    ScheduleBody getSchedule(Caller caller, @PathVariable String name) {
        Schedule schedule = schedules.require(caller.tenant(), name);
        String items = schedules.itemsOf(schedule);
        RequestMemory.holdAtLeast(16L * items.length());
        return ScheduleBody.of(schedule, ExactJson.parse(items), schedules.runsOf(schedule), false);
    }

    @Operation(summary = "List the schedules, without their items")
    @GetMapping
    Page<ScheduleBody> listSchedules(Caller caller, PageRequest page) {
        return page.page(schedules.list(caller.tenantIdOrNull(), page.afterLong(0), page.fetchSize()), Schedule::id)
                .map(schedule -> ScheduleBody.of(schedule, null, schedules.runsOf(schedule), false));
    }

    @Operation(summary = "Delete a schedule; a run that has started goes on")
    @DeleteMapping("/{name}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void deleteSchedule(Caller caller, @PathVariable String name) {
        schedules.delete(schedules.require(caller.tenant(), name));
    }

    @Operation(summary = "Run a schedule now, unless its last run has not ended")
    @PostMapping("/{name}/run")
    @Needs(Scope.SUBMIT)
    @ResponseStatus(HttpStatus.ACCEPTED)
    TaskGroup runSchedule(Caller caller, @PathVariable String name) {
        Schedule schedule = schedules.require(caller.tenant(), name);
        usable(caller, schedule.action());
        return firing.runNow(schedule, caller.actor());
    }

    private String contentOf(Caller caller, ScheduleBody body) {
        JsonNode params = Optional.ofNullable(body.params())
                .filter(given -> !given.isNull())
                .orElse(null);
        if (body.source() == null) {
            if (params != null) {
                throw Problem.invalid("params", "are for a source, and there is none.");
            }
            return ScheduledItems.textOf(required("items", body.items()));
        }
        if (body.items() != null) {
            throw Problem.invalid("items", "come from the source. Give one of the two.");
        }
        JsonNode given = requireNonNullElse(params, JsonNodeFactory.instance.objectNode());
        sources.require(caller.tenant(), body.source()).check(given);
        return given.toString();
    }

    /** A schedule takes the same rights as submitting its items. */
    private Action usable(Caller caller, String name) {
        caller.require(Scope.SUBMIT);
        Action action = actions.require(caller.tenant(), name);
        action.handler().requiredScopes().forEach(caller::require);
        return action;
    }

    private static <T> T required(String field, @Nullable T value) {
        if (value == null) {
            throw Problem.invalid(field, "is required.");
        }
        return value;
    }
}
