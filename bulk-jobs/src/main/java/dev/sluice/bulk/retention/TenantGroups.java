package dev.sluice.bulk.retention;

import dev.sluice.bulk.catalog.Actions;
import dev.sluice.bulk.lifecycle.GroupControl;
import dev.sluice.bulk.limit.LimitScope;
import dev.sluice.bulk.limit.TargetPauses;
import dev.sluice.bulk.submit.Uploads;
import dev.sluice.core.access.TenantEraser;
import dev.sluice.core.access.TenantId;
import dev.sluice.core.loop.Loop;
import dev.sluice.core.problem.Problem;
import java.sql.ResultSet;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Erases a tenant's schedules, groups and limits. Open groups are cancelled, and go when their calls in flight have ended. */
@Component
class TenantGroups implements TenantEraser {
    private final JdbcClient jdbc;
    private final GroupControl control;
    private final GroupErasing erasing;
    private final Uploads uploads;
    private final Actions actions;
    private final TargetPauses pauses;

    TenantGroups(
            JdbcClient jdbc,
            GroupControl control,
            GroupErasing erasing,
            Uploads uploads,
            Actions actions,
            TargetPauses pauses) {
        this.jdbc = jdbc;
        this.control = control;
        this.erasing = erasing;
        this.uploads = uploads;
        this.actions = actions;
        this.pauses = pauses;
    }

    @Override
    public boolean eraseSome(TenantId tenant) {
        jdbc.sql("DELETE FROM schedules WHERE tenant_id = ?")
                .param(tenant.value())
                .update();
        Loop.forEach(
                jdbc.sql(
                                "SELECT key FROM task_groups WHERE tenant_id = ? AND finished_at IS NULL AND status <> 'cancelled'")
                        .param(tenant.value())
                        .query((row, n) -> row.getLong(1))
                        .list(),
                this::cancel);
        int erased = GroupErasing.GROUPS_AT_ONCE;
        while (erased == GroupErasing.GROUPS_AT_ONCE) {
            erased = erasing.eraseEndedOf(tenant);
        }
        if (uploads.giveUpAll(tenant)) {
            uploads.sweep();
            return false;
        }
        actions.fresh().forEach(action -> pauses.forget(LimitScope.ofTenants(action.resourceKey(), tenant)));
        return !jdbc.sql("SELECT FROM task_groups WHERE tenant_id = ? LIMIT 1")
                .param(tenant.value())
                .query(ResultSet::next);
    }

    private void cancel(long key) {
        try {
            control.cancel(key);
        } catch (Problem endedMeanwhile) {
            // It is erased with the others.
        }
    }
}
