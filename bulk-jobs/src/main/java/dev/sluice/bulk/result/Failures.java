package dev.sluice.bulk.result;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.bulk.ExactJson;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads why items have failed. */
@Component
class Failures {
    /** The failures that share a code and a reason. {@code error} and {@code response} are those of the first. */
    record FailureKind(
            @Nullable String errorCode,
            @Nullable String error,
            int count,
            int firstIndex,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Long firstLine,

            @Nullable JsonNode response) {}

    /** {@code at} is when it was recorded, which is usually within a tenth of a second. */
    record FailedAttempt(
            Instant at, String errorCode, @Nullable String error) {}

    /** A word with a digit or an @ in it, and the value that a schema's message quotes. */
    private static final String PARTICULARS = "\\(found \".*\"\\)|[^\\s\"',:;(){}\\[\\]]*[0-9@][^\\s\"',:;(){}\\[\\]]*";

    private final JdbcClient jdbc;
    private final JsonMapper json;

    Failures(JdbcClient jdbc, JsonMapper json) {
        this.jdbc = jdbc;
        this.json = json;
    }

    /** The 100 commonest. */
    List<FailureKind> kinds(long groupKey, IntFunction<Optional<Long>> lineOf) {
        return jdbc
                .sql("""
                WITH exact AS (
                    SELECT error_code, error AS reason, count(*), min(item_index) AS first
                    FROM task_outcomes WHERE group_key = :key AND status = 'failed' GROUP BY 1, 2),
                kind AS (
                    SELECT sum(count) AS count, min(first) AS first FROM exact
                    GROUP BY error_code, regexp_replace(reason, :particulars, '#', 'g') ORDER BY 1 DESC, 2 LIMIT 100)
                SELECT o.error_code, o.error, kind.count, kind.first, o.response
                FROM kind JOIN task_outcomes o ON o.group_key = :key AND o.item_index = kind.first
                ORDER BY 3 DESC, 4""")
                .param("key", groupKey)
                .param("particulars", PARTICULARS)
                .query((row, n) -> new FailureKind(
                        row.getString(1),
                        row.getString(2),
                        row.getInt(3),
                        row.getInt(4),
                        null,
                        row.getString(5) == null ? null : ExactJson.parseOrQuote(row.getString(5))))
                .list()
                .stream()
                .map(kind -> new FailureKind(
                        kind.errorCode(),
                        kind.error(),
                        kind.count(),
                        kind.firstIndex(),
                        lineOf.apply(kind.firstIndex()).orElse(null),
                        kind.response()))
                .toList();
    }

    /** By item, and oldest first. An item that never failed is left out. */
    Map<Integer, List<FailedAttempt>> attemptsOf(long groupKey, int[] indexes) {
        Map<Integer, List<FailedAttempt>> attempts = new HashMap<>();
        // OFFSET 0 keeps it a lookup for each item.
        jdbc.sql("""
                SELECT index, jsonb_array_elements(failed_attempts) FROM unnest(?::int[]) index,
                    LATERAL (SELECT failed_attempts FROM task_outcomes WHERE group_key = ? AND item_index = index OFFSET 0) outcome""").params(indexes, groupKey).query(row -> {
            attempts.computeIfAbsent(row.getInt(1), index -> new ArrayList<>())
                    .add(json.readValue(row.getString(2), FailedAttempt.class));
        });
        return attempts;
    }
}
