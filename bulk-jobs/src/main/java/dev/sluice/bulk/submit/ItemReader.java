package dev.sluice.bulk.submit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.bulk.BulkSettings;
import dev.sluice.bulk.ExactJson;
import dev.sluice.bulk.action.ItemProblem;
import dev.sluice.bulk.catalog.Action;
import dev.sluice.bulk.catalog.ItemSchema;
import dev.sluice.bulk.http.HttpAction;
import dev.sluice.bulk.item.Chunker;
import dev.sluice.bulk.item.ItemFields;
import dev.sluice.core.access.Tenant;
import dev.sluice.core.budget.RequestMemory;
import dev.sluice.core.input.Decimals;
import dev.sluice.core.input.JsonRecords;
import dev.sluice.core.input.Table;
import dev.sluice.core.input.Upload;
import dev.sluice.core.problem.InputErrors;
import dev.sluice.core.problem.Problem;
import java.io.Reader;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import tools.jackson.databind.JsonNode;

/** Streams the items of one upload through the action's checks. */
final class ItemReader {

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
    private final Consumer<String> sink;
    private final boolean checked;
    private final InputErrors errors = new InputErrors(ERRORS_REPORTED);
    private int count;
    private long chars;

    /** {@code sink} gets each item as one line of JSON, until the first fault. */
    ItemReader(Tenant tenant, Action action, BulkSettings limits, Consumer<String> sink) {
        this.tenant = tenant;
        this.action = action;
        this.maxItems = limits.maxItems();
        this.maxChars = limits.maxUpload().toBytes();
        this.sink = sink;
        // Building a tree of each item would double the time of an upload that nothing checks.
        this.checked =
                action.itemSchema() != null || action.orderBy() != null || !(action.handler() instanceof HttpAction);
    }

    /** Returns the number of items, or throws a {@link Problem} that lists the faults. */
    int read(Upload.Format format, Reader body, @Nullable Decimals decimals) {
        if (format == Upload.Format.TABLE) {
            Table table = Table.open(body, MAX_ITEM_BYTES);
            CsvNumbers numbers = new CsvNumbers(table, decimals);
            CsvItems items = new CsvItems(table, action, numbers);
            for (Table.Row row : table) {
                accept(row.line(), items.item(row).toString());
            }
            numbers.doubt().ifPresent(errors::add);
        } else {
            JsonRecords records = new JsonRecords(body, format == Upload.Format.JSON, MAX_ITEM_BYTES);
            while (records.next()) {
                accept(records.line(), records.text());
            }
        }
        errors.throwIfAny();
        if (count == 0) {
            throw Problem.invalid(
                    1,
                    null,
                    "the upload holds no items."
                            + (format == Upload.Format.TABLE ? " Its first row is taken for the header." : ""));
        }
        return count;
    }

    private void accept(long line, String json) {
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
        if (json.charAt(0) != '{') {
            String hint =
                    json.charAt(0) == '[' ? " To send an array of items, use Content-Type: application/json." : "";
            errors.add(line, null, "an item must be a JSON object, not " + Problem.quote(json) + "." + hint);
        } else if (checked) {
            problems(json).forEach(problem -> errors.add(line, problem.field(), problem.message()));
        }
        if (errors.isEmpty()) {
            sink.accept(encodable(json));
        }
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
