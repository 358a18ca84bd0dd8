package dev.sluice.peers;

import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.jobrunr.configuration.JobRunr;
import org.jobrunr.jobs.lambdas.JobRequest;
import org.jobrunr.jobs.lambdas.JobRequestHandler;
import org.jobrunr.jobs.states.StateName;
import org.jobrunr.scheduling.JobRequestScheduler;
import org.jobrunr.server.BackgroundJobServerConfiguration;
import org.jobrunr.server.JobActivator;
import org.jobrunr.storage.StorageProvider;
import org.jobrunr.storage.sql.postgres.PostgresStorageProvider;

/** JobRunr with batched inserts and its shortest poll interval. */
public final class JobRunrServer implements Contender, JobRequestHandler<JobRunrServer.Send> {

    public record Send(String item) implements JobRequest {
        @Override
        public Class<JobRunrServer> getJobRequestHandler() {
            return JobRunrServer.class;
        }
    }

    private final java.util.concurrent.Semaphore calls = new java.util.concurrent.Semaphore(0);
    private final Target target;
    private final StorageProvider storage;
    private final JobRequestScheduler scheduler;

    JobRunrServer(Target target, int workers, DataSource database) {
        this.target = target;
        storage = new PostgresStorageProvider(database);
        scheduler = JobRunr.configure()
                .useJobActivator(new JobActivator() {
                    @Override
                    public <T> T activateJob(Class<T> type) {
                        return type.cast(JobRunrServer.this);
                    }
                })
                .useStorageProvider(storage)
                .useBackgroundJobServer(BackgroundJobServerConfiguration.usingStandardBackgroundJobServerConfiguration()
                        .andWorkerCount(workers)
                        .andPollInterval(Duration.ofSeconds(5)))
                .initialize()
                .getJobRequestScheduler();
    }

    @Override
    public void run(Send request) {
        target.post(request.item());
        calls.release();
    }

    @Override
    public void run(List<String> items) throws InterruptedException {
        scheduler.enqueue(items.stream().map(Send::new));
        calls.acquire(items.size());
        while (storage.countJobs(StateName.PROCESSING) > 0) {
            Thread.sleep(10);
        }
    }
}
