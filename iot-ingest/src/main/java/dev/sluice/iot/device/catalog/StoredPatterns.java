package dev.sluice.iot.device.catalog;

import dev.sluice.core.access.TenantId;
import dev.sluice.core.config.ConfigVersions;
import dev.sluice.core.problem.Problem;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The patterns of alarm rules and subscriptions, as a transaction that changes points sees them. */
@Component
@ConditionalOnRole(Role.API)
class StoredPatterns {

    /** {@code topic} is that of its cache. */
    enum Holder {
        RULE("alarm rule", "alarm_rules", "true", "alarm-rules"),
        SUBSCRIPTION("subscription", "point_subscriptions", "deleted_at IS NULL", "subscriptions");

        final String words;
        private final String table;
        private final String exists;
        private final String topic;

        Holder(String words, String table, String exists, String topic) {
            this.words = words;
            this.table = table;
            this.exists = exists;
            this.topic = topic;
        }
    }

    record Selecting(Holder holder, long id, String name, PointSelector points) {}

    private final JdbcClient jdbc;
    private final ConfigVersions versions;

    StoredPatterns(JdbcClient jdbc, ConfigVersions versions) {
        this.jdbc = jdbc;
        this.versions = versions;
    }

    List<Selecting> of(TenantId tenant) {
        return Stream.of(Holder.values())
                .flatMap(holder -> jdbc
                        .sql("SELECT id, name, points FROM " + holder.table + " WHERE tenant_id = ? AND "
                                + holder.exists + " ORDER BY id")
                        .param(tenant.value())
                        .query((row, n) -> new Selecting(
                                holder, row.getLong(1), row.getString(2), PointSelector.fromJson(row.getString(3))))
                        .list()
                        .stream())
                .toList();
    }

    void replace(Selecting one, PointSelector points) {
        int replaced = jdbc.sql(
                        "UPDATE " + one.holder().table + " SET points = ?::jsonb WHERE id = ? AND points = ?::jsonb")
                .params(points.toJson(), one.id(), one.points().toJson())
                .update();
        if (replaced == 0) {
            throw Problem.conflict("An alarm rule or a subscription on this point has just been changed. Try again.");
        }
        versions.changed(one.holder().topic, one.id());
    }
}
