package dev.sluice.iot.device.write;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.lease.LeaseTables;
import dev.sluice.iot.driver.polling.PollingSettings;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Each site's writes, as PostgreSQL has them. A write of another site's device is as good as none. */
@Component
public class StoredWrites {
    /** A link then goes to the back of the queue, so that slow ones cannot keep every thread. */
    private static final int WRITES_PER_TURN = 25;

    private final JdbcClient jdbc;
    private final TransactionTemplate transaction;
    private final WriteLog log;
    private final WriteMarks marks;
    private final WritePermits permits;

    StoredWrites(
            JdbcClient jdbc, TransactionTemplate transaction, WriteLog log, WriteMarks marks, WritePermits permits) {
        this.jdbc = jdbc;
        this.transaction = transaction;
        this.log = log;
        this.marks = marks;
        this.permits = permits;
    }

    public WriteSource of(String site) {
        return new OfSite(site);
    }

    private final class OfSite implements WriteSource {
        private final String site;

        OfSite(String site) {
            this.site = site;
        }

        @Override
        public List<String> linksWithWrites() {
            return log.linksWithWork(site);
        }

        @Override
        public List<Write> nextWrites(String link) {
            return log.next(site, link, WRITES_PER_TURN);
        }

        @Override
        public boolean isSuperseded(long write) {
            return log.find(site, null, write).filter(marks::isSuperseded).isPresent();
        }

        @Override
        public Verdict advance(Claim claim, long write, String previous, Duration permit, Duration flight) {
            Verdict verdict = requireNonNull(transaction.execute(status -> fenced(claim, write)
                    .map(found -> marks.advance(found, previous, permit, flight))
                    .orElse(Verdict.NOT_NOW)));
            if (verdict.kind() == Verdict.Kind.GO) {
                permits.tellRedisIfUp();
            }
            return verdict;
        }

        @Override
        public void settle(Claim claim, long write, long mark, boolean untouched) {
            transaction.executeWithoutResult(
                    status -> fenced(claim, write).ifPresent(found -> marks.settle(found, mark, untouched)));
        }

        @Override
        public void end(long write, WriteOutcome outcome) {
            log.find(site, null, write).ifPresent(found -> log.end(found, outcome));
        }

        private Optional<Write> fenced(Claim claim, long write) {
            boolean held = LeaseTables.fence(jdbc, PollingSettings.leaseKindOf(site), claim.link(), claim.epoch());
            return held ? log.find(site, claim.link(), write) : Optional.empty();
        }
    }
}
