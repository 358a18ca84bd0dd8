package dev.sluice.iot.report;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.alarm.Notifier;
import dev.sluice.iot.calculated.Bindings;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.device.catalog.Viewer;
import dev.sluice.iot.device.catalog.VisiblePoint;
import dev.sluice.iot.history.LateSpans;
import dev.sluice.iot.history.Settling;
import dev.sluice.iot.history.query.Queries;
import java.sql.ResultSet;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Sends reports. One transaction submits a message and moves its report on, so a period is sent once whoever tries. */
@Component
@ConditionalOnRole(Role.API)
class ReportSender {

    private static final Duration LOOK_EVERY = Duration.ofSeconds(2);
    private static final Duration TRY_AGAIN = Duration.ofMinutes(5);
    private static final Duration GIVE_UP = Duration.ofDays(1);

    /** A site that has an edge, where none has since reported an empty backlog. */
    private static final String BEHIND = """
 SELECT site FROM edges WHERE site IN (SELECT site FROM devices WHERE id = ANY (:devices) AND link IS NOT NULL AND enabled)
 GROUP BY site HAVING max(seen_at) < :end OR bool_or(backlog > 0 AND seen_at > :start AND drained_at < :end) ORDER BY site""";

    private final ReportStore reports;
    private final ReportMessages messages;
    private final Queries queries;
    private final Bindings calculated;
    private final Settling settling;
    private final Notifier notifier;
    private final JdbcClient jdbc;
    private final TransactionTemplate transactions;

    ReportSender(
            ReportStore reports,
            ReportMessages messages,
            Queries queries,
            Bindings calculated,
            Settling settling,
            Notifier notifier,
            JdbcClient jdbc,
            TransactionTemplate transactions) {
        this.reports = reports;
        this.messages = messages;
        this.queries = queries;
        this.calculated = calculated;
        this.settling = settling;
        this.notifier = notifier;
        this.jdbc = jdbc;
        this.transactions = transactions;
    }

    @Bean
    Loop reportLoop() {
        return new Loop("reports", () -> {
            Optional<ReportStore.SavedReport> due = reports.takeDue();
            due.ifPresent(this::sendOrWait);
            return due.isPresent() ? Duration.ZERO : LOOK_EVERY;
        });
    }

    /** It waits for nothing, and doesn't count as the period's run. */
    ReportStore.ReportRun sendNow(ReportStore.SavedReport report) {
        ReportSettings.Days days = report.settings().periodBefore(InstallationTime.now());
        ReportMessages.ReportMessage message =
                messages.of(report.tenant(), report.name(), report.settings(), days, awaited(report, days));
        return requireNonNull(transactions.execute(status -> submit(report, days, message)));
    }

    private void sendOrWait(ReportStore.SavedReport report) {
        ReportSettings.Days days = report.settings().periodBefore(report.nextAt());
        if (!days.to().isAfter(report.sentUntil())) {
            reports.moveOn(report, days.to());
            return;
        }
        Instant deadline = report.nextAt().plus(requireNonNull(report.settings().waitFor()));
        try {
            Optional<String> awaited = awaited(report, days);
            if (awaited.isPresent() && InstallationTime.now().isBefore(deadline)) {
                reports.waitFor(report, "It waits for " + awaited.get() + ".", LOOK_EVERY.multipliedBy(5));
                return;
            }
            ReportMessages.ReportMessage message =
                    messages.of(report.tenant(), report.name(), report.settings(), days, awaited);
            transactions.executeWithoutResult(status -> {
                if (reports.moveOn(report, days.to())) {
                    submit(report, days, message);
                }
            });
        } catch (Problem e) {
            if (InstallationTime.now().isBefore(deadline.plus(GIVE_UP))) {
                reports.waitFor(report, "It can't be sent, and is being tried again: " + e.detail(), TRY_AGAIN);
            } else if (reports.moveOn(report, days.to())) {
                reports.record(
                        report,
                        new ReportStore.ReportRun(InstallationTime.now(), days.from(), days.to(), null, 0, e.detail()));
            }
        }
    }

    private ReportStore.ReportRun submit(
            ReportStore.SavedReport report, ReportSettings.Days days, ReportMessages.ReportMessage message) {
        UUID group = notifier.submit(
                report.tenant(),
                "report " + report.name(),
                "Report " + report.name(),
                requireNonNull(report.settings().action()),
                message.item());
        var run = new ReportStore.ReportRun(
                InstallationTime.now(), days.from(), days.to(), group, message.doubts(), null);
        reports.record(report, run);
        return run;
    }

    /** What the period still lacks, as far as Sluice can know. */
    private Optional<String> awaited(ReportStore.SavedReport report, ReportSettings.Days days) {
        List<VisiblePoint> points = queries.pointsOf(Viewer.of(report.tenant().id()), report.query());
        List<String> sites = jdbc.sql(BEHIND)
                .param(
                        "devices",
                        points.stream()
                                .flatMap(point -> calculated.sourcesOf(point.id(), point.device()).stream())
                                .mapToLong(DeviceId::value)
                                .distinct()
                                .toArray())
                .param("start", Timestamp.from(days.from()))
                .param("end", Timestamp.from(days.to()))
                .query((row, n) -> row.getString(1))
                .list();
        if (!sites.isEmpty()) {
            return Optional.of("the backlog of the site " + String.join(" and of ", sites));
        }
        try {
            settling.awaitRecorded();
        } catch (Problem behind) {
            return Optional.of("the values that history has yet to take in");
        }
        boolean revising = jdbc.sql(
                        "SELECT FROM late_spans WHERE owner = ? AND point_id = ANY (?) AND from_at < ? LIMIT 1")
                .params(
                        LateSpans.CALCULATOR,
                        points.stream().mapToLong(point -> point.id().value()).toArray(),
                        days.to().toEpochMilli())
                .query(ResultSet::next);
        return revising ? Optional.of("the calculated results of late values") : Optional.empty();
    }
}
