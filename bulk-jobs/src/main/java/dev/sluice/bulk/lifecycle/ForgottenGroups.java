package dev.sluice.bulk.lifecycle;

import dev.sluice.bulk.BulkSettings;
import dev.sluice.bulk.group.TaskGroup;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Closes the open groups that nobody has closed in time. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnRole(Role.WORKER)
class ForgottenGroups {

    @Bean
    Loop forgottenGroupClosing(JdbcClient jdbc, GroupClosing closing, BulkSettings settings) {
        return Loop.every(
                "forgotten-groups",
                Collections.min(List.of(Duration.ofSeconds(10), settings.maxOpen())),
                () -> Loop.forEach(
                        jdbc.sql(
                                        "SELECT key FROM task_groups WHERE open AND source IS NULL AND after_id IS NULL AND created_at < now() - make_interval(secs => ?) LIMIT 1000")
                                .param(settings.maxOpen().toSeconds())
                                .query((row, n) -> row.getLong(1))
                                .list(),
                        key -> closing.takeNoMore(key, TaskGroup.ClosedReason.TIMEOUT)));
    }
}
