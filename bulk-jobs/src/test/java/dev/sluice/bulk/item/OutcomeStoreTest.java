package dev.sluice.bulk.item;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.testing.Servers;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.simple.JdbcClient;

class OutcomeStoreTest {

    private final JdbcClient jdbc = Servers.shared().jdbc();
    private final OutcomeStore store = new OutcomeStore(jdbc);

    @Test
    void anItemsFirstFinalOutcomeStandsAndIsCountedOnce() {
        long key = newGroup();

        write(key, ItemStatus.SUCCEEDED, ItemStatus.PENDING, ItemStatus.FAILED);
        Tally second = write(key, ItemStatus.FAILED, ItemStatus.SUCCEEDED, ItemStatus.PENDING);
        Tally repeat = write(key, ItemStatus.FAILED, ItemStatus.SUCCEEDED, ItemStatus.PENDING);

        assertThat(second).isEqualTo(new Tally(1, 0));
        assertThat(repeat).isEqualTo(Tally.NONE);
        assertThat(jdbc.sql("SELECT status::text FROM task_outcomes WHERE group_key = ? ORDER BY item_index")
                        .param(key)
                        .query(String.class)
                        .list())
                .containsExactly("succeeded", "succeeded", "failed");
    }

    @Test
    void firstOutcomesAreCountedAndTheirRepeatIsRefused() {
        long key = newGroup();
        var outcomes = outcomes(key, ItemStatus.SUCCEEDED, ItemStatus.PENDING, ItemStatus.FAILED);

        assertThat(Tally.of(store.writeFirst(outcomes).get(key))).isEqualTo(new Tally(1, 1));
        assertThatThrownBy(() -> store.writeFirst(outcomes)).isInstanceOf(DuplicateKeyException.class);
        assertThat(Tally.of(store.write(outcomes).get(key))).isEqualTo(Tally.NONE);
    }

    private Tally write(long key, ItemStatus... statuses) {
        return Tally.of(store.write(outcomes(key, statuses)).get(key));
    }

    private static Map<Long, List<Outcome>> outcomes(long key, ItemStatus... statuses) {
        return Map.of(
                key,
                IntStream.range(0, statuses.length)
                        .mapToObj(index -> new Outcome(index, statuses[index], 1, null, null, null, 0, 0))
                        .toList());
    }

    private long newGroup() {
        return jdbc.sql("""
                        WITH tenant AS (INSERT INTO tenants (name) VALUES (gen_random_uuid()) RETURNING id)
                        INSERT INTO task_groups (key, id, tenant_id, action, partition, priority, batch_size, status, total, submitted_by)
                        SELECT nextval('task_group_keys'), gen_random_uuid(), id, 'a', 0, 4, 1, 'running', 3, 'admin' FROM tenant
                        RETURNING key""").query(Long.class).single();
    }
}
