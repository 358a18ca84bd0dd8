package dev.sluice.iot.subscription.durable;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.subscription.SubscriptionId;
import dev.sluice.iot.subscription.SubscriptionStore;
import java.time.Duration;
import java.util.List;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Removes what Redis holds of deleted subscriptions. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnRole(Role.PIPELINE)
class StreamRemover {
    /** Waits until no router can have the subscription in its cache, since a write would bring the stream back. */
    @Bean
    Loop streamRemoval(JdbcClient jdbc, SubscriptionScripts scripts) {
        return Loop.every("stream-remover", Duration.ofSeconds(5), () -> {
            List<SubscriptionId> deleted = jdbc.sql(
                            "SELECT id FROM point_subscriptions WHERE deleted_at < now() - interval '30 seconds'")
                    .query((row, n) -> new SubscriptionId(row.getLong(1)))
                    .list();
            for (SubscriptionId id : deleted) {
                // Only an erased tenant's subscription still has groups.
                scripts.remove(id, SubscriptionStore.groupsOf(jdbc, id));
                jdbc.sql("DELETE FROM subscription_groups WHERE subscription_id = ?")
                        .param(id.value())
                        .update();
                jdbc.sql("DELETE FROM point_subscriptions WHERE id = ?")
                        .param(id.value())
                        .update();
            }
        });
    }
}
