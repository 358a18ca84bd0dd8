package dev.sluice.iot.subscription.durable;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.redis.KeyPrefix;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.subscription.SubscriptionId;
import dev.sluice.iot.subscription.SubscriptionStore;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.core.ScanOptions;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Removes the Redis keys of subscriptions and groups that a database has forgotten by going back in time. */
@Component
@ConditionalOnRole(Role.PIPELINE)
class OrphanedKeys {

    private static final Logger log = LoggerFactory.getLogger(OrphanedKeys.class);

    private static final Pattern KEY = Pattern.compile(".*/\\{subscription_(\\d+)}/(?:groups/([^/]+)/)?[^/]+");

    private final JdbcClient jdbc;
    private final TransactionTemplate transaction;
    private final StringRedisTemplate redis;
    private final KeyPrefix stage;
    private long sweptLife;

    OrphanedKeys(JdbcClient jdbc, TransactionTemplate transaction, StringRedisTemplate redis, KeyPrefix stage) {
        this.jdbc = jdbc;
        this.transaction = transaction;
        this.redis = redis;
        this.stage = stage;
    }

    @Bean
    Loop orphanSweeping() {
        return Loop.every("orphaned-keys", Duration.ofSeconds(5), () -> {
            long life = jdbc.sql("SELECT current_life()").query(Long.class).single();
            if (life != sweptLife) {
                keysBySubscription().forEach((id, keys) -> transaction.executeWithoutResult(status -> sweep(id, keys)));
                sweptLife = life;
            }
        });
    }

    private Map<SubscriptionId, List<Matcher>> keysBySubscription() {
        var everyKey = ScanOptions.scanOptions()
                .match(stage.key("subscriptions", "*"))
                .count(1000)
                .build();
        try (Stream<String> keys = redis.scan(everyKey).stream()) {
            return keys.map(KEY::matcher)
                    .filter(Matcher::matches)
                    .collect(Collectors.groupingBy(key -> new SubscriptionId(Long.parseLong(key.group(1)))));
        }
    }

    /** Under the lock that making a group takes, since that writes to Redis before it commits. */
    private void sweep(SubscriptionId id, List<Matcher> keys) {
        boolean exists = jdbc.sql("SELECT FROM point_subscriptions WHERE id = ? FOR NO KEY UPDATE")
                .param(id.value())
                .query(ResultSet::next);
        List<String> groups = SubscriptionStore.groupsOf(jdbc, id);
        List<String> escaped = groups.stream().map(KeyPrefix::escape).toList();
        List<String> orphans = keys.stream()
                .filter(key -> !exists || (key.group(2) != null && !escaped.contains(key.group(2))))
                .map(Matcher::group)
                .toList();
        if (!orphans.isEmpty()) {
            redis.unlink(orphans);
            log.info(
                    "Removed {} Redis keys of subscription {} that have no row in the database",
                    orphans.size(),
                    id.value());
        }
    }
}
