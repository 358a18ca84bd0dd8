package dev.sluice.peers;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.event.AbstractSchedulerListener;
import com.github.kagkarlsson.scheduler.task.ExecutionComplete;
import com.github.kagkarlsson.scheduler.task.TaskInstance;
import com.github.kagkarlsson.scheduler.task.helper.OneTimeTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import javax.sql.DataSource;

/** db-scheduler with batched inserts and lock-and-fetch polling, its set-up for high throughput. */
final class DbScheduler implements Contender {

    private final Semaphore outcomes = new Semaphore(0);
    private final OneTimeTask<String> task;
    private final Scheduler scheduler;

    DbScheduler(Target target, int workers, DataSource database) throws SQLException {
        try (Connection connection = database.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("""
                    CREATE TABLE scheduled_tasks (
                        task_name text, task_instance text, task_data bytea, version bigint NOT NULL,
                        execution_time timestamptz NOT NULL, picked boolean NOT NULL, picked_by text,
                        last_success timestamptz, last_failure timestamptz, last_heartbeat timestamptz,
                        consecutive_failures int, priority smallint, PRIMARY KEY (task_name, task_instance));
                    CREATE INDEX ON scheduled_tasks (execution_time);
                    CREATE INDEX ON scheduled_tasks (last_heartbeat)""");
        }
        task = Tasks.oneTime("send", String.class).execute((instance, context) -> target.post(instance.getData()));
        scheduler = Scheduler.create(database, task)
                .threads(workers)
                .pollingInterval(Duration.ofMillis(100))
                .pollUsingLockAndFetch(1, 4)
                .addSchedulerListener(new AbstractSchedulerListener() {
                    @Override
                    public void onExecutionComplete(ExecutionComplete completion) {
                        outcomes.release();
                    }
                })
                .build();
        scheduler.start();
    }

    @Override
    public void run(List<String> items) throws InterruptedException {
        scheduler.scheduleBatch(
                IntStream.range(0, items.size())
                        .<TaskInstance<?>>mapToObj(index -> task.instance("item-" + index, items.get(index))),
                Instant.now());
        outcomes.acquire(items.size());
    }
}
