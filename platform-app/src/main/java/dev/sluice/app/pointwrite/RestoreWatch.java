package dev.sluice.app.pointwrite;

import dev.sluice.bulk.lifecycle.RestoredGroups;
import dev.sluice.core.database.RestoreCheck;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.write.WritePermits;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Checks each new life of the database before writes go out in it. Where nothing proves it whole, it counts as restored. */
@Component
@ConditionalOnRole(Role.WORKER)
class RestoreWatch {

    private static final Logger log = LoggerFactory.getLogger(RestoreWatch.class);

    private final RestoreCheck check;
    private final WritePermits permits;
    private final RestoredGroups groups;
    private final TransactionTemplate transaction;

    RestoreWatch(RestoreCheck check, WritePermits permits, RestoredGroups groups, TransactionTemplate transaction) {
        this.check = check;
        this.permits = permits;
        this.groups = groups;
        this.transaction = transaction;
    }

    @Bean
    Loop restoreChecking() {
        return Loop.every("restore-check", Duration.ofSeconds(1), () -> {
            transaction.executeWithoutResult(status -> check.lockUnchecked().ifPresent(this::examine));
            permits.tellRedis();
        });
    }

    private void examine(RestoreCheck.Life life) {
        boolean confirmed = permits.reconcile();
        boolean restored = life.copied() || !confirmed;
        int paused = restored ? groups.pauseAll(life) : 0;
        if (paused > 0) {
            log.warn(
                    "The database may have gone back in time. {} groups of writes may have run before, and are paused until somebody resumes them",
                    paused);
        }
        check.finish(life, restored);
    }
}
