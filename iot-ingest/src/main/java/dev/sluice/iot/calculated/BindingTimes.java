package dev.sluice.iot.calculated;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.util.List;
import java.util.Map;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** Since when each calculated point has had its expression and inputs. Late values must not rewrite earlier results with them. */
@Repository
@ConditionalOnRole(Role.PIPELINE)
class BindingTimes {

    private final JdbcClient jdbc;

    BindingTimes(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    /** Each binding counts from its time, unless it is the point's first or the one that it had. */
    void note(Map<Binding, Long> starts) {
        List<Binding> sound = starts.keySet().stream()
                .filter(binding -> binding.fault() == null)
                .toList();
        jdbc.sql("""
     INSERT INTO calculated_points AS old (point_id, digest, started_at)
     SELECT id, md5(binding), at FROM unnest(?::bigint[], ?::text[], ?::bigint[]) AS new (id, binding, at) JOIN points USING (id)
     ON CONFLICT (point_id) DO UPDATE SET digest = excluded.digest, started_at = excluded.started_at, changed = true
     WHERE old.digest <> excluded.digest""")
                .param(sound.stream().mapToLong(Binding::id).toArray())
                .param(sound.stream().map(BindingTimes::describe).toArray(String[]::new))
                .param(sound.stream()
                        .mapToLong(binding -> requireNonNull(starts.get(binding)))
                        .toArray())
                .update();
    }

    /** The earliest time that may be revised, which follows its first result. There is none while it has a fault, or before it has started. */
    long earliest(Binding binding) {
        return jdbc.sql(
                        "SELECT CASE WHEN changed THEN started_at + 1 ELSE 0 END FROM calculated_points WHERE point_id = ? AND digest = md5(?)")
                .params(binding.id(), describe(binding))
                .query(Long.class)
                .optional()
                .orElse(Long.MAX_VALUE);
    }

    private static String describe(Binding binding) {
        return binding.expression().text()
                + binding.inputs().stream().map(Binding.Input::id).sorted().toList()
                + binding.fault();
    }
}
