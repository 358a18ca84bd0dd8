package dev.sluice.bulk.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.access.TenantId;
import dev.sluice.testing.Servers;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

class TaskGroupsTest {
    private final DataSource database = Servers.shared().dataSource();
    private final JdbcClient jdbc = JdbcClient.create(database);

    @Test
    void moreGroupsThanAPageHoldsAreEachLockedOnceAlsoWhileTheyChange() {
        new TransactionTemplate(new JdbcTransactionManager(database)).executeWithoutResult(transaction -> {
            transaction.setRollbackOnly();
            long tenant = jdbc.sql("INSERT INTO tenants (name) VALUES (gen_random_uuid()) RETURNING id")
                    .query(Long.class)
                    .single();
            List<Long> keys = jdbc.sql("""
           INSERT INTO task_groups (key, id, tenant_id, partition, batch_size, submitted_by, action, total, priority, status)
           SELECT nextval('task_group_keys'), gen_random_uuid(), ?, 77, 1, 'admin', 'a', 1, 4, 'queued'
           FROM generate_series(1, 2001) RETURNING key""").param(tenant).query(Long.class).list();
            List<Long> locked = new ArrayList<>();
            new TaskGroups(jdbc).lockOpenInPages(new TenantId(tenant)).forEach(page -> {
                page.forEach(group -> locked.add(group.key()));
                jdbc.sql("UPDATE task_groups SET status = 'cancelled' WHERE key = ?")
                        .param(page.get(0).key())
                        .update();
            });
            assertThat(locked).isEqualTo(keys);
        });
    }
}
