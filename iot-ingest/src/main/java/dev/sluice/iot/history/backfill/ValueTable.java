package dev.sluice.iot.history.backfill;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.clock.InstallationTime;
import dev.sluice.core.input.ColumnMap;
import dev.sluice.core.input.Decimals;
import dev.sluice.core.input.Rows;
import dev.sluice.core.input.TableDates;
import dev.sluice.core.input.TableNumbers;
import dev.sluice.core.input.TableRow;
import dev.sluice.core.problem.InputErrors;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.wire.Times;
import dev.sluice.iot.value.Quality;
import dev.sluice.iot.value.Sample;
import dev.sluice.iot.value.ValueSettings;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Reads a table of past values into its points, and refuses it whole for any fault. */
final class ValueTable {
    private static final int MOST_ERRORS = 100;

    private final InputErrors errors = new InputErrors(MOST_ERRORS);
    private final Rows table;
    private final BackfillOptions options;
    private final ValueColumns columns;
    private final TableNumbers numbers;
    private final TableDates dates;
    private final TableTimes times;
    private final FilledPoints points;
    private final long earliest;
    private final long latest;

    ValueTable(Rows table, BackfillOptions options, FilledPoints points, ValueSettings settings) {
        this.table = table;
        this.options = options;
        this.columns = new ValueColumns(table, ColumnMap.parse(options.map()));
        this.numbers = new TableNumbers(
                table.suggestedDecimals(), options.decimal() == null ? null : Decimals.named(options.decimal()));
        this.dates = new TableDates(options.dateOrder());
        this.times = new TableTimes(dates, options.timeZone() == null ? null : Times.zone(options.timeZone()));
        this.points = points;
        this.earliest = settings.earliestAt(InstallationTime.millis());
        this.latest = settings.latestAt(InstallationTime.millis());
    }

    void read() {
        if (options.device() == null && !columns.has(ValueColumns.DEVICE)) {
            throw Problem.invalid("device", "is needed, since the file has no column device.");
        }
        dates.forEachRow(table, options.rowChoices(), row -> times.newDateOf(columns.time(row)), this::take);
        dates.doubt().or(numbers::doubt).ifPresent(doubt -> {
            throw Problem.invalid(List.of(doubt));
        });
        errors.throwIfAny();
    }

    private void take(TableRow row) {
        if (row.fault() != null) {
            errors.add(row.fault());
        } else if (columns.hasUnnamedValue(row)) {
            errors.add(row.line(), null, "a column that holds a value has no name in the header.");
        } else {
            timeOf(row).ifPresent(time -> take(row, time));
        }
    }

    private Optional<TableTimes.Moments> timeOf(TableRow row) {
        String cell = columns.time(row);
        try {
            TableTimes.Moments time = times.read(cell, row.line());
            if (time.earlier() >= earliest && time.earlier() <= latest) {
                return Optional.of(time);
            }
            errors.add(
                    row.line(),
                    ValueColumns.AT,
                    cell
                            + (time.earlier() > latest
                                    ? " is in the future."
                                    : " is older than history is kept. An admin can raise sluice.values.history-retention."));
        } catch (IllegalArgumentException e) {
            errors.add(row.line(), ValueColumns.AT, String.valueOf(e.getMessage()));
        }
        return Optional.empty();
    }

    private void take(TableRow row, TableTimes.Moments time) {
        String named = columns.cell(row, ValueColumns.DEVICE);
        String device = named.isEmpty() ? requireNonNullElse(options.device(), "") : named;
        if (options.device() != null && !device.equals(options.device())) {
            errors.add(
                    row.line(),
                    ValueColumns.DEVICE,
                    "is " + Problem.quote(device) + ", but the import is for " + Problem.quote(options.device()) + ".");
        } else if (columns.has(ValueColumns.POINT)) {
            take(row, time, device, columns.cell(row, ValueColumns.POINT), columns.placeOf(ValueColumns.VALUE));
        } else {
            columns.points().forEach((place, point) -> take(row, time, device, point, place));
        }
    }

    /** A blank cell is no value, unless its row says that it is a bad one. */
    private void take(TableRow row, TableTimes.Moments time, String device, String name, int place) {
        String cell = row.cells().get(place).strip();
        try {
            Quality quality = qualityOf(columns.cell(row, ValueColumns.QUALITY));
            if (cell.isEmpty() && quality != Quality.BAD) {
                return;
            }
            FilledPoint point = points.named(device, name, row.line());
            point.checkUnit(columns.cell(row, ValueColumns.UNIT));
            Object value = cell.isEmpty()
                    ? null
                    : point.valueOf(row.numbers().contains(place) ? cell : numbers.read(cell, row.line(), name));
            if (value instanceof String && point.known == null && !columns.has(ValueColumns.POINT)) {
                throw new IllegalArgumentException("holds text, and is no point of the device. Pass map=ignore:" + name
                        + ", or add the point first.");
            }
            String reason = Problem.shorten(columns.cell(row, ValueColumns.REASON));
            point.add(new Sample(point.choose(time), value, quality, reason.isEmpty() ? null : reason));
        } catch (IllegalArgumentException e) {
            errors.add(row.line(), name, String.valueOf(e.getMessage()));
        }
    }

    private static Quality qualityOf(String cell) {
        return cell.isEmpty()
                ? Quality.GOOD
                : Quality.named(cell.toLowerCase(Locale.ROOT))
                        .orElseThrow(() -> new IllegalArgumentException("its quality must be good, uncertain or bad."));
    }
}
