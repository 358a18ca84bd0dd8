package dev.sluice.iot.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.sluice.core.access.Caller;
import dev.sluice.core.access.Needs;
import dev.sluice.core.access.OpenToLimited;
import dev.sluice.core.access.Scope;
import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.input.Workbook;
import dev.sluice.core.page.Page;
import dev.sluice.core.page.PageRequest;
import dev.sluice.core.problem.Names;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.alarm.Notifier;
import dev.sluice.iot.device.catalog.Viewer;
import dev.sluice.iot.history.query.Queries;
import dev.sluice.iot.history.query.QueryRequest;
import dev.sluice.iot.history.query.QueryResult;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ContentDisposition;
import org.springframework.http.HttpHeaders;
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

@Tag(name = "Reports")
@RestController
@RequestMapping("/api/v1/reports")
@ConditionalOnRole(Role.API)
class ReportController {

    /** {@code warnings} say what it waits for, or why its last message has not arrived. */
    record ReportView(
            String tenant,
            String name,
            QueryRequest query,
            ReportSettings.ReportPeriod period,
            String cron,
            String timeZone,
            String action,
            @Nullable Map<String, Object> item,
            Duration waitFor,
            Instant nextAt,
            List<ReportStore.ReportRun> runs,
            List<String> warnings) {}

    private final ReportStore reports;
    private final ReportMessages messages;
    private final ReportSender sender;
    private final Queries queries;
    private final Notifier notifier;

    ReportController(
            ReportStore reports, ReportMessages messages, ReportSender sender, Queries queries, Notifier notifier) {
        this.reports = reports;
        this.messages = messages;
        this.sender = sender;
        this.queries = queries;
        this.notifier = notifier;
    }

    @Operation(summary = "Create or replace a report. That needs the submit scope too")
    @PutMapping("/{name}")
    ReportView putReport(
            Caller caller,
            @PathVariable String name,
            @RequestParam(defaultValue = "false") boolean dryRun,
            @RequestBody ReportSettings body) {
        ReportSettings settings = body.checked();
        caller.require(Scope.SUBMIT);
        Instant now = InstallationTime.now();
        Map<String, Object> trial = messages.of(
                        caller.tenant(),
                        Names.check("name", name),
                        settings,
                        settings.periodBefore(now),
                        Optional.empty())
                .item();
        try {
            notifier.check(caller.tenant(), requireNonNull(settings.action()), trial);
        } catch (Problem e) {
            throw e.status() >= 500 ? e : Problem.invalid("action", "can't send it. " + e.detail());
        }
        if (dryRun) {
            return view(new ReportStore.SavedReport(
                    0, caller.tenant(), name, settings, settings.nextAfter(now), null, now, List.of()));
        }
        reports.save(caller.tenant().id(), name, settings);
        return getReport(caller, name);
    }

    @Operation(summary = "Show a report with its last runs")
    @GetMapping("/{name}")
    @OpenToLimited
    ReportView getReport(Caller caller, @PathVariable String name) {
        return view(require(caller, name));
    }

    @Operation(summary = "List reports")
    @GetMapping
    @OpenToLimited
    Page<ReportView> listReports(Caller caller, PageRequest page) {
        return page.slice(
                        reports.of(caller.tenantIdOrNull()).stream()
                                .filter(report -> maySee(caller, report))
                                .toList(),
                        report -> report.name() + "\n" + report.tenant().name())
                .map(this::view);
    }

    @Operation(summary = "Delete a report")
    @DeleteMapping("/{name}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void deleteReport(Caller caller, @PathVariable String name) {
        reports.delete(require(caller, name));
    }

    @Operation(summary = "Send a report for the last whole period now")
    @PostMapping("/{name}/run")
    @Needs(Scope.SUBMIT)
    @ResponseStatus(HttpStatus.ACCEPTED)
    ReportStore.ReportRun runReport(Caller caller, @PathVariable String name) {
        return sender.sendNow(require(caller, name));
    }

    @Operation(summary = "Download a report as it would be now, for the last whole period before a time")
    @ApiResponse(
            responseCode = "200",
            description = "The workbook",
            content = @Content(mediaType = Workbook.MEDIA_TYPE, schema = @Schema(type = "string", format = "binary")))
    @GetMapping("/{name}/file")
    @OpenToLimited
    void reportFile(
            Caller caller,
            @PathVariable String name,
            @RequestParam(required = false) @Nullable Instant before,
            HttpServletResponse response)
            throws IOException {
        ReportSettings settings = require(caller, name).settings();
        ReportSettings.Days days = settings.periodBefore(requireNonNullElseGet(before, InstallationTime::now));
        QueryResult figures = messages.figures(Viewer.of(caller), settings, days);
        response.setContentType(Workbook.MEDIA_TYPE);
        response.setHeader(
                HttpHeaders.CONTENT_DISPOSITION,
                ContentDisposition.attachment()
                        .filename(ReportMessages.fileName(name, days), UTF_8)
                        .build()
                        .toString());
        figures.writeWorkbook(response.getOutputStream());
    }

    private ReportStore.SavedReport require(Caller caller, String name) {
        return reports.find(caller.tenant().id(), name)
                .filter(report -> maySee(caller, report))
                .orElseThrow(() -> Problem.notFound("report", name));
    }

    /** Someone who is limited by label sees a report only if it reads and names nothing else. */
    private boolean maySee(Caller caller, ReportStore.SavedReport report) {
        if (!caller.isLimited()) {
            return true;
        }
        Viewer viewer = Viewer.of(caller);
        return queries.findsAll(viewer, report.query())
                && queries.pointsOf(viewer, report.query()).size()
                        == queries.pointsOf(Viewer.of(viewer.tenant()), report.query())
                                .size();
    }

    private ReportView view(ReportStore.SavedReport report) {
        ReportSettings settings = report.settings();
        Stream<String> undelivered = report.runs().stream()
                .limit(1)
                .flatMap(run -> run.taskGroupId() == null
                        ? Stream.ofNullable(run.error())
                        : notifier.fateOf(run.taskGroupId()).map(Notifier.Fate::error).stream())
                .map(error -> "The last message was not delivered: " + error);
        return new ReportView(
                report.tenant().name(),
                report.name(),
                report.query(),
                requireNonNull(settings.period()),
                requireNonNull(settings.cron()),
                requireNonNull(settings.timeZone()),
                requireNonNull(settings.action()),
                settings.item(),
                requireNonNull(settings.waitFor()),
                report.nextAt(),
                report.runs(),
                Stream.concat(Stream.ofNullable(report.waitsFor()), undelivered).toList());
    }
}
