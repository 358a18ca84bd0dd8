package dev.sluice.iot.report;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.access.Tenant;
import dev.sluice.core.input.Workbook;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.PublicUrl;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.catalog.Viewer;
import dev.sluice.iot.history.query.Queries;
import dev.sluice.iot.history.query.QueryRequest;
import dev.sluice.iot.history.query.QueryResult;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Works a report out, and puts it into a file and words. */
@Component
@ConditionalOnRole(Role.API)
class ReportMessages {

    /** An item holds 256 KB, and Base64 takes a third more. */
    private static final int MOST_FILE_BYTES = 140_000;

    private static final int MOST_LINES = 30;
    private static final String COVERAGE = "coverage";
    private static final DateTimeFormatter DAY = DateTimeFormatter.ofPattern("d MMM yyyy", Locale.UK);

    record ReportMessage(Map<String, Object> item, int doubts) {}

    private final Queries queries;
    private final URI publicUrl;

    ReportMessages(Queries queries, PublicUrl publicUrl) {
        this.queries = queries;
        this.publicUrl = publicUrl.value();
    }

    QueryResult figures(Viewer viewer, ReportSettings settings, ReportSettings.Days days) {
        QueryRequest query = requireNonNull(settings.query());
        List<String> asked = requireNonNull(query.aggregates());
        List<String> aggregates = Stream.concat(
                        asked.stream().filter(name -> !COVERAGE.equals(name)), Stream.of(COVERAGE))
                .toList();
        return queries.run(
                        viewer,
                        new QueryRequest(
                                query.points(),
                                days.from().toEpochMilli(),
                                days.to().toEpochMilli(),
                                query.bucket(),
                                settings.timeZone(),
                                aggregates,
                                query.maxGap(),
                                query.edges(),
                                query.labels(),
                                query.formulas(),
                                query.during()))
                .withIncompleteFlagged(asked.contains(COVERAGE));
    }

    /** {@code awaited} says what had not come when its waiting ended. */
    ReportMessage of(
            Tenant tenant, String name, ReportSettings settings, ReportSettings.Days days, Optional<String> awaited) {
        QueryResult figures = figures(Viewer.of(tenant.id()), settings, days);
        var doubts = new ArrayList<String>();
        awaited.ifPresent(what -> doubts.add("This was sent without " + what + "."));
        doubts.addAll(figures.doubts());
        LocalDate last = days.next().minusDays(1);
        String subject = "Report: " + name + ", " + DAY.format(days.first())
                + (last.equals(days.first()) ? "" : " to " + DAY.format(last))
                + (doubts.isEmpty() ? "" : ", with figures in doubt");
        var lines = new ArrayList<>(List.of(
                subject,
                doubts.isEmpty()
                        ? "Every figure is complete."
                        : "Figures in doubt are yellow in the file, and its last columns say why:"));
        doubts.stream().limit(MOST_LINES).forEach(lines::add);
        if (doubts.size() > MOST_LINES) {
            lines.add("and " + (doubts.size() - MOST_LINES) + " more.");
        }
        var item = new LinkedHashMap<String, Object>();
        byte[] file = fileOf(figures);
        if (file.length <= MOST_FILE_BYTES) {
            item.put(
                    "attachment",
                    Map.of(
                            "name",
                            fileName(name, days),
                            "type",
                            Workbook.MEDIA_TYPE,
                            "base64",
                            Base64.getEncoder().encodeToString(file)));
        } else {
            lines.add("The file is too large to send. Download it from the console.");
        }
        lines.add(publicUrl + "/#/reports");
        item.putAll(Map.of(
                "subject",
                subject,
                "text",
                String.join("\n", lines),
                "report",
                name,
                "periodFrom",
                days.from(),
                "periodTo",
                days.to(),
                "doubts",
                doubts.size()));
        item.putAll(requireNonNullElse(settings.item(), Map.of()));
        return new ReportMessage(item, doubts.size());
    }

    static String fileName(String report, ReportSettings.Days days) {
        return report + " " + days.first() + ".xlsx";
    }

    private static byte[] fileOf(QueryResult figures) {
        var bytes = new ByteArrayOutputStream();
        try {
            figures.writeWorkbook(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
