package dev.sluice.iot.history;

import dev.sluice.core.access.Caller;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.iot.device.PointId;
import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Puts imported values straight into history, all or none, past the streams and so past alarms and subscriptions. */
@Component
@ConditionalOnRole(Role.API)
public class Backfills {
    private final JdbcClient jdbc;
    private final TransactionTemplate transactions;
    private final HistoryReader reader;
    private final Corrections corrections;
    private final Settling settling;
    private final StagingLimit limit;

    Backfills(
            JdbcClient jdbc,
            TransactionTemplate transactions,
            HistoryReader reader,
            Corrections corrections,
            Settling settling,
            StagingLimit limit) {
        this.jdbc = jdbc;
        this.transactions = transactions;
        this.reader = reader;
        this.corrections = corrections;
        this.settling = settling;
        this.limit = limit;
    }

    public boolean holdsAny(PointId point, LongSummaryStatistics times) {
        return !CorrectedReader.of(jdbc, reader, point).scan(times.getMin(), times.getMax() + 1, sample -> false);
    }

    public void add(PastValues values, Map<PastValues.OfPoint, PointId> points) {
        limit.requireRoomForImport();
        transactions.executeWithoutResult(status -> values.stage(jdbc, points));
    }

    /** Returns each point's correction. */
    public Map<PastValues.OfPoint, UUID> replace(
            Caller caller, PastValues values, Map<PastValues.OfPoint, PointId> points) {
        limit.requireRoomForImport();
        settling.settle(points.values().stream().mapToLong(PointId::value).toArray());
        return settling.alone(() -> {
            corrections.admit(caller.tenant().id(), points.size());
            var ids = new HashMap<PastValues.OfPoint, UUID>();
            var layers = new HashMap<PastValues.OfPoint, PointId>();
            points.forEach((own, point) -> {
                String reason = "Replaced by a file with " + own.times().getCount() + " values";
                Corrections.Made made = corrections.insert(
                        new Corrections.Draft(
                                point,
                                CorrectionKind.REPLACED,
                                own.times().getMin(),
                                own.times().getMax() + 1,
                                null,
                                null,
                                null,
                                reason),
                        caller.actor());
                ids.put(own, made.id());
                layers.put(own, new CorrectedSpans.Cover(made.layer(), null).file());
            });
            values.stage(jdbc, layers);
            return ids;
        });
    }
}
