package dev.sluice.bulk.retention;

import dev.sluice.bulk.BulkSettings;
import dev.sluice.bulk.submit.Uploads;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** A group disappears in one statement, and its items follow in parts. Several nodes may purge at once. */
@Component
@ConditionalOnRole(Role.WORKER)
class GroupPurge {

    private static final int GROUPS_AT_ONCE = 500;
    private static final Duration EVERY = Duration.ofMinutes(1);

    private final JdbcClient jdbc;
    private final Uploads uploads;
    private final Duration retention;

    GroupPurge(JdbcClient jdbc, Uploads uploads, BulkSettings settings) {
        this.jdbc = jdbc;
        this.uploads = uploads;
        this.retention = settings.retention();
    }

    @Bean
    Loop groupPurgeLoop() {
        return new Loop("task-group-purge", this::purge);
    }

    private Duration purge() {
        int purged = jdbc.sql("""
                        WITH old AS (
                            SELECT key FROM task_groups WHERE finished_at < now() - make_interval(secs => ?)
                            ORDER BY finished_at LIMIT ? FOR UPDATE SKIP LOCKED),
                        instances AS (
                            DELETE FROM batch_job_instance
                            WHERE job_instance_id IN (SELECT job_instance_id FROM task_group_rounds JOIN old ON key = group_key)),
                        gone AS (DELETE FROM task_groups WHERE key IN (TABLE old) RETURNING key, tenant_id)
                        INSERT INTO task_uploads (key, tenant_id) TABLE gone""").params(retention.toSeconds(), GROUPS_AT_ONCE).update();
        uploads.sweep();
        return purged == GROUPS_AT_ONCE ? Duration.ZERO : Collections.min(List.of(EVERY, retention));
    }
}
