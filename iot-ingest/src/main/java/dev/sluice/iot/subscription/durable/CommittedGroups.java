package dev.sluice.iot.subscription.durable;

import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.subscription.SubscriptionId;
import dev.sluice.iot.subscription.SubscriptionStore;
import java.sql.ResultSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Lists a subscription's groups while none is half made: making one writes to Redis before it commits. */
@Component
@ConditionalOnRole(Role.PIPELINE)
class CommittedGroups {

    private final JdbcClient jdbc;
    private final TransactionTemplate transaction;
    private final GroupScripts scripts;

    CommittedGroups(JdbcClient jdbc, TransactionTemplate transaction, GroupScripts scripts) {
        this.jdbc = jdbc;
        this.transaction = transaction;
        this.scripts = scripts;
    }

    /** No group can be made while {@code work} runs. Empty, at once, if one is being made or PostgreSQL is away. */
    <T> Optional<T> with(SubscriptionId id, Function<List<String>, T> work) {
        return scripts.unlessAway(() -> transaction.execute(status -> ifLocked(id, work)))
                .flatMap(Function.identity());
    }

    private <T> Optional<T> ifLocked(SubscriptionId id, Function<List<String>, T> work) {
        return tryLock(id) ? Optional.of(work.apply(SubscriptionStore.groupsOf(jdbc, id))) : Optional.empty();
    }

    /** The weakest lock, which a checkpoint doesn't wait for. The timeout frees it if this node freezes. */
    private boolean tryLock(SubscriptionId id) {
        return jdbc.sql("""
                SELECT set_config('idle_in_transaction_session_timeout', '8s', true) FROM point_subscriptions
                WHERE id = ? FOR KEY SHARE SKIP LOCKED""").param(id.value()).query(ResultSet::next);
    }
}
