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
import org.springframework.stereotype.Component;

/** Erases groups that are past the retention, and deletes the items of all that were erased. Several nodes may purge at once. */
@Component
@ConditionalOnRole(Role.WORKER)
class GroupPurge {
    private static final Duration EVERY = Duration.ofSeconds(10);

    private final GroupErasing erasing;
    private final Uploads uploads;
    private final Duration retention;

    GroupPurge(GroupErasing erasing, Uploads uploads, BulkSettings settings) {
        this.erasing = erasing;
        this.uploads = uploads;
        this.retention = settings.retention();
    }

    @Bean
    Loop groupPurgeLoop() {
        return new Loop("task-group-purge", this::purge);
    }

    private Duration purge() {
        int purged = erasing.eraseOlderThan(retention);
        uploads.sweep();
        return purged == GroupErasing.GROUPS_AT_ONCE ? Duration.ZERO : Collections.min(List.of(EVERY, retention));
    }
}
