package dev.sluice.iot.device.write;

import static java.util.Objects.requireNonNullElse;

import java.sql.Timestamp;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Function;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** Checks writes and stores them for the pollers. Submitting an item again picks up where it was. */
@Component
class WriteIntake {

    private static final Duration DEFAULT_LIFE = Duration.ofMinutes(5);

    /** A stored write to wait for, or an outcome already. */
    sealed interface Receipt {}

    record Stored(long id) implements Receipt {}

    record Refused(WriteOutcome outcome) implements Receipt {}

    private final JdbcClient jdbc;
    private final WriteCheck check;
    private final WriteLog log;
    private final WriteHolds holds;

    WriteIntake(JdbcClient jdbc, WriteCheck check, WriteLog log, WriteHolds holds) {
        this.jdbc = jdbc;
        this.check = check;
        this.log = log;
        this.holds = holds;
    }

    @Transactional
    public List<Receipt> take(WriteGroup group, SortedMap<Integer, WriteRequest> byIndex) {
        if (holds.isHeld(group.id())) {
            return Collections.nCopies(byIndex.size(), new Refused(WriteOutcome.withdrawn()));
        }
        Function<WriteRequest, WriteCheck.Result> checked = check.of(group.tenant());
        var receipts = new ArrayList<Receipt>();
        byIndex.forEach((index, request) -> {
            Receipt receipt = take(group, index, request, checked);
            if (receipt instanceof Refused refused) {
                log.audit(
                        group.tenant().id(),
                        new Write.Label(
                                group.id(),
                                index,
                                group.actor(),
                                group.tenant().name(),
                                request.device(),
                                request.point(),
                                request.value(),
                                requireNonNullElse(request.priority(), WriteRequest.LOWEST_PRIORITY)),
                        refused.outcome());
            }
            receipts.add(receipt);
        });
        return receipts;
    }

    private Receipt take(
            WriteGroup group, int index, WriteRequest request, Function<WriteRequest, WriteCheck.Result> checked) {
        Optional<Long> resumed = jdbc.sql(
                        "SELECT id FROM point_writes WHERE group_id = ? AND item_index = ? AND status <> 'failed'")
                .params(group.id(), index)
                .query(Long.class)
                .optional();
        if (resumed.isPresent()) {
            return new Stored(resumed.get());
        }
        WriteCheck.Result result = checked.apply(request);
        return result instanceof WriteCheck.Allowed allowed
                ? store(group, index, request, allowed)
                : new Refused(((WriteCheck.Denied) result).outcome());
    }

    private Receipt store(WriteGroup group, int index, WriteRequest request, WriteCheck.Allowed write) {

        return new Stored(jdbc.sql("""
                INSERT INTO point_writes AS w (group_id, item_index, due_at, accepted_at, actor, device_id, point_id, value, priority, expires_at, deadline)
                VALUES (:group, :index, :due, :accepted, :actor, :device, :point, :value, :priority, :expires,
                        least(:expires::timestamptz, now() + make_interval(secs => :seconds)))
                ON CONFLICT (group_id, item_index) DO UPDATE SET
                  deadline = excluded.deadline, point_id = excluded.point_id,
                  retried = w.retried OR (w.status = 'failed' AND NOT w.withdrawn), withdrawn = false,
                  status = CASE w.status WHEN 'succeeded' THEN w.status ELSE 'pending' END
                RETURNING id""")
                .param("group", group.id())
                .param("index", index)
                .param("due", Timestamp.from(group.dueAt()))
                .param("accepted", Timestamp.from(group.acceptedAt()))
                .param("actor", group.actor())
                .param("device", write.device().id().value())
                .param("point", write.point().id().value())
                .param("value", write.value().toString())
                .param("priority", write.priority())
                .param(
                        "expires",
                        Timestamp.from(requireNonNullElse(
                                request.expiresAt(), group.dueAt().plus(DEFAULT_LIFE))))
                .param("seconds", group.attemptTime().toSeconds())
                .query(Long.class)
                .single());
    }
}
