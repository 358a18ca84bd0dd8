package dev.sluice.iot.history;

import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.sql.ResultSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** Where values came late, kept until what depends on them has been worked out again from history. */
@Repository
@ConditionalOnRole(Role.PIPELINE)
public class LateSpans {

    /** The owner of the spans of calculated points, whose rule is 0. A shard owns those of its alarms. */
    public static final int CALCULATOR = -1;

    /** A backlog comes in pieces, so a span waits until it has been quiet, or has waited long. */
    private static final String DUE =
            "(noted_at < now() - interval '3 seconds' OR first_noted_at < now() - interval '2 minutes')";

    /** Both ends count, and lie in one day. {@code breach} says whether a value in it could raise an alarm. */
    public record LateSpan(long rule, long point, long from, long to, boolean breach) {

        /** The spans that cover a stretch of any length. */
        public static Stream<LateSpan> covering(long point, long from, long to) {
            return LongStream.iterate(
                            from, start -> start <= to, start -> Day.of(start).end())
                    .mapToObj(start -> new LateSpan(
                            0, point, start, Math.min(to, Day.of(start).end() - 1), false));
        }

        long day() {
            return Day.of(from).number();
        }
    }

    /** Joins the spans of one rule, point and day. */
    public static final class Gathering {
        private final Map<List<Long>, LateSpan> spans = new HashMap<>();

        public void add(LateSpan span) {
            spans.merge(
                    List.of(span.rule(), span.point(), span.day()),
                    span,
                    (a, b) -> new LateSpan(
                            a.rule(),
                            a.point(),
                            Math.min(a.from(), b.from()),
                            Math.max(a.to(), b.to()),
                            a.breach() || b.breach()));
        }

        public List<LateSpan> take() {
            List<LateSpan> all = List.copyOf(spans.values());
            spans.clear();
            return all;
        }

        public boolean isEmpty() {
            return spans.isEmpty();
        }
    }

    private final JdbcClient jdbc;

    LateSpans(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** No two may share a rule, a point and a day. */
    public void note(int owner, List<LateSpan> spans) {
        if (spans.isEmpty()) {
            return;
        }
        keyed("""
  INSERT INTO late_spans AS old (owner, rule_id, point_id, day, from_at, to_at, breach)
  SELECT ?, new.* FROM unnest(?::bigint[], ?::bigint[], ?::int[], ?::bigint[], ?::bigint[], ?::boolean[]) new ORDER BY 2, 3, 4
  ON CONFLICT (owner, taken, rule_id, point_id, day) DO UPDATE SET from_at = least(old.from_at, excluded.from_at),
      to_at = greatest(old.to_at, excluded.to_at), breach = old.breach OR excluded.breach, noted_at = now()""", owner, spans)
                .param(spans.stream().mapToLong(LateSpan::from).toArray())
                .param(spans.stream().mapToLong(LateSpan::to).toArray())
                .param(spans.stream().map(LateSpan::breach).toArray(Boolean[]::new))
                .update();
    }

    /** The oldest days first. They are given again until they are {@linkplain #finish finished}. */
    public List<LateSpan> take(int owner, int most) {
        jdbc.sql("UPDATE late_spans SET taken = true WHERE owner = :owner AND " + DUE
                        + " AND NOT EXISTS (SELECT FROM late_spans WHERE owner = :owner AND taken)")
                .param("owner", owner)
                .update();
        return jdbc.sql(
                        "SELECT rule_id, point_id, from_at, to_at, breach FROM late_spans WHERE owner = ? AND taken ORDER BY day, point_id LIMIT ?")
                .params(owner, most)
                .query((row, n) ->
                        new LateSpan(row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4), row.getBoolean(5)))
                .list();
    }

    public void finish(int owner, List<LateSpan> spans) {
        keyed(
                        "DELETE FROM late_spans WHERE owner = ? AND taken AND (rule_id, point_id, day) IN (SELECT * FROM unnest(?::bigint[], ?::bigint[], ?::int[]))",
                        owner,
                        spans)
                .update();
    }

    public boolean anyOf(int owner) {
        return jdbc.sql("SELECT FROM late_spans WHERE owner = ? LIMIT 1")
                .param(owner)
                .query(ResultSet::next);
    }

    private JdbcClient.StatementSpec keyed(String sql, int owner, List<LateSpan> spans) {
        return jdbc.sql(sql)
                .param(owner)
                .param(spans.stream().mapToLong(LateSpan::rule).toArray())
                .param(spans.stream().mapToLong(LateSpan::point).toArray())
                .param(spans.stream().mapToLong(LateSpan::day).toArray());
    }
}
