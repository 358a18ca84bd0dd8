package dev.sluice.bulk.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.bulk.BulkSettings;
import dev.sluice.bulk.ExactJson;
import dev.sluice.bulk.action.ItemProblem;
import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.catalog.ItemSchema;
import dev.sluice.bulk.http.HttpAction;
import dev.sluice.bulk.http.OnDemand;
import dev.sluice.bulk.item.Chunker;
import dev.sluice.bulk.item.ItemFields;
import dev.sluice.bulk.item.SourceLayout;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.input.ColumnMap;
import dev.sluice.core.input.JsonRecords;
import dev.sluice.core.input.Rows;
import dev.sluice.core.input.Table;
import dev.sluice.core.input.Upload;
import dev.sluice.core.input.Workbook;
import dev.sluice.core.problem.InputError;
import dev.sluice.core.problem.Problem;
import java.io.InputStream;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import tools.jackson.databind.JsonNode;

/** Streams the items of one upload through the action's checks. */
public final class ItemReader {
    /**
     * What an upload came to.
     *
     * @param errors the first faults of the {@code invalid} rows that were skipped
     * @param layout null unless it was a table
     */
    public record Summary(
            int total,
            int invalid,
            List<InputError> errors,
            @Nullable SourceLayout layout) {}

    /** A table's columns, the fields that the action's schema names, and a workbook's sheets with the one that was read. */
    public record Columns(
            List<String> columns,
            List<String> fields,
            List<String> sheets,
            @Nullable String sheet) {}

    static final int MAX_ITEM_BYTES = 256 * 1024;

    private static final int ERRORS_REPORTED = 100;

    /** An upload keeps about this much before it stores it, in several copies. */
    private static final int BUFFERED_CHARS = 256 * 1024;

    private static final int BUFFER_COPIES = 4;
    private static final int TREE_BYTES_FOR_A_CHAR = 16;
    private static final Pattern LONE_SURROGATE = Pattern.compile("\\p{Cs}");

    private final Tenant tenant;
    private final Action action;
    private final int maxItems;
    private final long maxChars;
    private final ReadOptions options;
    private final ItemSink sink;
    private boolean checked;
    private @Nullable String uniqueBy;
    private boolean mayBeEmpty;
    private final List<InputError> errors = new ArrayList<>();
    private int invalid;
    private int count;
    private long chars;

    /** Unless invalid rows are skipped, {@code sink} gets no item after the first of them. */
    public ItemReader(Tenant tenant, Action action, BulkSettings limits, ReadOptions options, ItemSink sink) {
        this.options = options;
        this.tenant = tenant;
        this.action = action;
        this.maxItems = limits.maxItems();
        this.maxChars = limits.maxUpload().toBytes();
        this.sink = sink;
        // Building a tree of each item would double the time of an upload that nothing checks.
        this.checked = action.itemSchema() != null
                || action.orderBy() != null
                || !(action.handler() instanceof HttpAction || action.handler() instanceof OnDemand);
    }

    /** {@code field} is one that each item must have, or null. A group that stays open may get no item. */
    public ItemReader forGroup(@Nullable String field, boolean open) {
        uniqueBy = field;
        checked |= field != null;
        mayBeEmpty = open;
        return this;
    }

    /** Throws a {@link Problem} that lists the faults. {@code tap} wraps the inflated bytes, for a digest. */
    public Summary read(Upload upload, UnaryOperator<InputStream> tap) {
        Upload.Format format = upload.format();
        if (options.sheet() != null && format != Upload.Format.WORKBOOK) {
            throw Problem.invalid("sheet", "is for a workbook, and this upload is none.");
        }
        return switch (format) {
            case TABLE, WORKBOOK -> withRows(upload, tap, (rows, workbook) -> read(rows));
            case JSON, NDJSON -> readJson(upload.reader(options.charset(), tap), format == Upload.Format.JSON);
        };
    }

    /** Reads only the header. JSON has no columns. */
    public Columns columns(Upload upload) {
        ItemSchema schema = action.itemSchema();
        List<String> fields = schema == null ? List.of() : schema.fields();
        return switch (upload.format()) {
            case TABLE, WORKBOOK ->
                withRows(
                        upload,
                        UnaryOperator.identity(),
                        (rows, workbook) -> new Columns(
                                rows.header(),
                                fields,
                                workbook.map(Workbook::sheetNames).orElse(List.of()),
                                workbook.map(Workbook::sheetRead).orElse(null)));
            case JSON, NDJSON -> new Columns(List.of(), fields, List.of(), null);
        };
    }

    public Summary readJson(Reader body, boolean mayBeArray) {
        if (!ColumnMap.parse(options.map()).isEmpty()) {
            throw Problem.invalid("map", "is for the columns of a table, and this upload is JSON.");
        }
        JsonRecords records = new JsonRecords(body, mayBeArray, MAX_ITEM_BYTES);
        while (records.next()) {
            accept(records.line(), records.text(), null);
        }
        return summary(null, "");
    }

    /** Each text is one JSON value. */
    public Summary readEach(List<String> items) {
        // Only as white space can a line break stand in JSON.
        items.forEach(item -> accept(count + 1L, item.replace('\n', ' ').replace('\r', ' '), null));
        return summary(null, "");
    }

    private <T> T withRows(
            Upload upload, UnaryOperator<InputStream> tap, BiFunction<Rows, Optional<Workbook>, T> reader) {
        TableColumns naming = new TableColumns(action, options);
        if (upload.format() == Upload.Format.WORKBOOK) {
            try (Workbook workbook = upload.workbook(tap)) {
                return reader.apply(
                        workbook.rowsExpecting(options.sheet(), options.rowChoices(), naming::isExpected),
                        Optional.of(workbook));
            }
        }
        Reader text = upload.reader(options.charset(), tap);
        return reader.apply(
                naming.expectsAny()
                        ? Table.expecting(text, MAX_ITEM_BYTES, naming::isExpected)
                        : Table.open(text, MAX_ITEM_BYTES),
                Optional.empty());
    }

    private Summary read(Rows rows) {
        TableItems items = new TableItems(rows, action, new TableColumns(action, options), options);
        items.read((line, item, fault) -> accept(line, item.toString(), fault)).ifPresent(doubt -> {
            // It comes first, since it may be the cause of the others.
            throw Problem.invalid(Stream.concat(Stream.of(doubt), errors.stream())
                    .limit(ERRORS_REPORTED)
                    .toList());
        });
        return summary(items.layout(), " Its first row is taken for the header.");
    }

    private Summary summary(@Nullable SourceLayout layout, String hintIfEmpty) {
        if (invalid > 0 && !options.skipsInvalid()) {
            throw Problem.invalidRows(errors, invalid);
        }
        if (count == 0 && !mayBeEmpty) {
            throw Problem.invalid(1, null, "the upload holds no items." + hintIfEmpty);
        }
        return new Summary(count, invalid, errors, layout);
    }

    private void accept(long line, String json, @Nullable InputError faultOfRow) {
        checkLimits(line, json);
        List<InputError> faults = faultOfRow == null ? faults(line, json) : List.of(faultOfRow);
        if (faults.isEmpty()) {
            if (invalid == 0 || options.skipsInvalid()) {
                sink.add(line, encodable(json), null);
            }
            return;
        }
        invalid++;
        faults.stream().limit(ERRORS_REPORTED - errors.size()).forEach(errors::add);
        if (options.skipsInvalid()) {
            sink.add(
                    line,
                    encodable(json),
                    faults.stream()
                            .map(fault -> new InputError(null, fault.field(), fault.message()).describe())
                            .collect(Collectors.joining("; ")));
        }
    }

    private void checkLimits(long line, String json) {
        if (++count > maxItems) {
            throw Problem.tooLarge(
                    "line " + line + ": a group holds at most " + maxItems + " items. Split the upload.");
        }
        if (json.length() > MAX_ITEM_BYTES / 3 && json.getBytes(UTF_8).length > MAX_ITEM_BYTES) {
            throw Problem.tooLarge("line " + line + ": this item is over the limit of " + MAX_ITEM_BYTES + " bytes.");
        }
        // Each row of a table repeats the header's names, so a small file can make huge items.
        chars += json.length();
        if (chars > maxChars) {
            throw Problem.tooLarge("line " + line + ": as JSON, the items are over the limit of " + maxChars
                    + " bytes. Split the upload.");
        }
        long buffered = Math.min(
                chars, BUFFERED_CHARS + Math.min((long) json.length() * action.batchSize(), Chunker.MAX_JOB_CHARS));
        RequestMemory.holdAtLeast(
                BUFFER_COPIES * buffered + (checked ? (long) TREE_BYTES_FOR_A_CHAR * json.length() : 0));
    }

    private List<InputError> faults(long line, String json) {
        if (json.charAt(0) != '{') {
            String hint =
                    json.charAt(0) == '[' ? " To send an array of items, use Content-Type: application/json." : "";
            return List.of(InputError.at(
                    line, null, "an item must be a JSON object, not " + Problem.quote(json) + "." + hint));
        }
        return checked
                ? problems(json).stream()
                        .map(problem -> InputError.at(line, problem.field(), problem.message()))
                        .toList()
                : List.of();
    }

    private List<ItemProblem> problems(String json) {
        JsonNode item = ExactJson.parseOrQuote(json);
        if (!item.isObject()) {
            return List.of(
                    new ItemProblem(null, "this item is nested too deeply, or holds a number too large to read."));
        }
        String orderBy = action.orderBy();
        if (orderBy != null && ItemFields.recordOf(item, orderBy).isBlank()) {
            return List.of(new ItemProblem(
                    orderBy,
                    "needs text or a number, since the action keeps the items of each record in order by it."));
        }
        if (uniqueBy != null && ItemFields.recordOf(item, uniqueBy).isBlank()) {
            return List.of(new ItemProblem(uniqueBy, "needs text or a number, since repeats are found by it."));
        }
        ItemSchema schema = action.itemSchema();
        try {
            List<ItemProblem> problems = schema == null ? List.of() : schema.check(item, json.length());
            return problems.isEmpty() ? action.handler().check(tenant, item) : problems;
        } catch (Problem | DataAccessException e) {
            throw e;
        } catch (RuntimeException | StackOverflowError e) {
            return List.of(new ItemProblem(null, "the action could not check this item: " + Problem.quote(e)));
        }
    }

    /** JSON may hold half of a surrogate pair as an escape, which UTF-8 can't carry otherwise. */
    private static String encodable(String json) {
        for (int i = 0; i < json.length(); i++) {
            if (Character.isSurrogate(json.charAt(i))) {
                return LONE_SURROGATE
                        .matcher(json)
                        .replaceAll(half ->
                                "\\\\u" + Integer.toHexString(half.group().charAt(0)));
            }
        }
        return json;
    }
}
