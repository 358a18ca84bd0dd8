package dev.sluice.bulk.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.bulk.IndexedQueries;
import dev.sluice.testing.Servers;
import java.util.function.Function;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What one group's statements read after a burst, while the statistics still say that no group waits. */
class SlicePlansTest {

    private static final int PARTITION = 77;

    private final DataSource database = Servers.shared().dataSource();
    private final JdbcClient jdbc = JdbcClient.create(database);
    private final IndexedQueries queries =
            new IndexedQueries(jdbc, new TransactionTemplate(new JdbcTransactionManager(database)));

    @Test
    void startingAGroupReadsNoOtherGroup() {
        assertThat(rowsReadBy(key -> jdbc.sql(SliceStarts.TAKE_SMALL).params(key, PARTITION)))
                .isLessThan(10);
    }

    @Test
    void countingAGroupsOutcomesReadsNoOtherGroup() {
        assertThat(rowsReadBy(key -> jdbc.sql(SliceEnds.ADD_OUTCOMES).params(key, new int[] {1}, new int[] {0})))
                .isLessThan(10);
    }

    private long rowsReadBy(Function<long[], JdbcClient.StatementSpec> statement) {
        return queries.inTransaction(() -> {
            long tenant = figure("INSERT INTO tenants (name) VALUES (gen_random_uuid()) RETURNING id");
            addWaitingGroups(tenant);
            jdbc.sql(
                            "UPDATE task_groups SET status = 'completed', succeeded = total, finished_at = now() WHERE tenant_id = ?")
                    .param(tenant)
                    .update();
            jdbc.sql("ANALYZE task_groups").update();
            addWaitingGroups(tenant);
            long[] key = {figure("SELECT currval('task_group_keys')")};

            long before = rowsRead();
            assertThat(statement.apply(key).update()).isOne();
            long read = rowsRead() - before;
            jdbc.sql("ROLLBACK").update();
            return read;
        });
    }

    private void addWaitingGroups(long tenant) {
        jdbc.sql("""
                INSERT INTO task_groups (key, id, tenant_id, partition, batch_size, submitted_by, action, total, priority, status)
                SELECT nextval('task_group_keys'), gen_random_uuid(), ?, ?, 1, 'admin', 'a', 1, 4, 'queued' FROM generate_series(1, 3000)""").params(tenant, PARTITION).update();
    }

    private long rowsRead() {
        return figure(
                "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'task_groups'");
    }

    private long figure(String query) {
        return jdbc.sql(query).query(Long.class).single();
    }
}
