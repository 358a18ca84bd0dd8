package dev.sluice.iot.subscription.durable;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.retention.DeletionLog;
import dev.sluice.core.retention.RetentionClock;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.pipeline.ingest.Journal;
import dev.sluice.iot.pipeline.ingest.Shard;
import dev.sluice.iot.pipeline.ingest.ShardOwner;
import dev.sluice.iot.subscription.Subscription;
import dev.sluice.iot.subscription.SubscriptionId;
import dev.sluice.iot.subscription.Subscriptions;
import dev.sluice.iot.value.ValueSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Holds each archive to its subscription's retention, and each tenant's archives to their limit. */
@Component
@ConditionalOnRole(Role.PIPELINE)
class ArchiveTrimmer {

    private static final RedisScript<?> EXPIRE = SubscriptionScripts.script("losses", "expire");
    private static final int ROWS_AT_ONCE = 1000;

    /** {@code excessBytes} is what a tenant has past its limit, for the largest of its archives, and otherwise 0. */
    private record Due(long id, long expiredBefore, long removableBefore, long streamStart, long excessBytes) {}

    private final JdbcClient jdbc;
    private final Archive archive;
    private final Journal journal;
    private final SubscriptionScripts scripts;
    private final Subscriptions subscriptions;
    private final ShardOwner shards;
    private final long tenantLimit;
    private final RetentionClock retention;
    private final DeletionLog deletions;

    ArchiveTrimmer(
            JdbcClient jdbc,
            Archive archive,
            Journal journal,
            SubscriptionScripts scripts,
            Subscriptions subscriptions,
            ShardOwner shards,
            ValueSettings settings,
            RetentionClock retention,
            DeletionLog deletions) {
        this.jdbc = jdbc;
        this.archive = archive;
        this.journal = journal;
        this.scripts = scripts;
        this.subscriptions = subscriptions;
        this.shards = shards;
        this.tenantLimit = settings.maxArchive().toBytes();
        this.retention = retention;
        this.deletions = deletions;
    }

    @Bean
    Loop archiveTrimming() {
        return Loop.every("archive-trimmer", Duration.ofSeconds(2), () -> Loop.forEach(due(), this::trim));
    }

    /** What the stream still holds stays, since a restore needs it, and so does what the journal could offer again. */
    private List<Due> due() {
        return jdbc.sql("""
                SELECT * FROM (
                    SELECT id, removable_before, stream_start, oldest.*,
                        least(? - retention_ms, ?) AS expired_before,
                        CASE row_number() OVER (PARTITION BY tenant_id ORDER BY end_offset <= stream_start DESC, archive_bytes DESC)
                            WHEN 1 THEN greatest(sum(archive_bytes) OVER (PARTITION BY tenant_id) - ?, 0) ELSE 0 END AS excess_bytes
                    FROM point_subscriptions JOIN subscription_checkpoints ON subscription_id = id,
                        LATERAL (SELECT end_offset, appended_at FROM subscription_archive WHERE subscription_id = id ORDER BY end_offset LIMIT 1) oldest
                    WHERE deleted_at IS NULL) archives
                WHERE id % ? = ANY (?) AND (excess_bytes > 0 OR (end_offset <= removable_before AND appended_at < expired_before))""")
                .params(
                        retention.redisMillis(),
                        journal.oldestArrival().orElse(Long.MAX_VALUE),
                        tenantLimit,
                        Shard.ALL.size(),
                        shards.owned())
                .query(Due.class)
                .list();
    }

    private void trim(Due due) {
        var id = new SubscriptionId(due.id());
        Subscription subscription = subscriptions.current().byId(id);
        var arguments = new ArrayList<Long>();
        long excess = due.excessBytes();
        long through = 0;
        int rows = 0;
        for (Archive.Stretch row : archive.oldest(id, due.streamStart(), ROWS_AT_ONCE)) {
            boolean expired = row.appendedAt() < due.expiredBefore() && row.endOffset() <= due.removableBefore();
            if (!expired && excess <= 0) {
                break;
            }
            Collections.addAll(arguments, row.endOffset(), row.measuredFrom(), row.measuredTo());
            excess -= row.bytes();
            through = row.endOffset();
            rows++;
        }
        if (through > 0 && subscription != null) {
            scripts.run(EXPIRE, id, subscription.groups().keySet(), arguments);
            archive.deleteThrough(id, through);
            deletions.add("rows of subscriptions' archives", rows);
        }
    }
}
