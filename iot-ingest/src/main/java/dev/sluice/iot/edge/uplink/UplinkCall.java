package dev.sluice.iot.edge.uplink;

import dev.sluice.core.lease.LeaseStore;
import dev.sluice.core.wire.Durations;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.question.Question;
import dev.sluice.iot.device.write.Write;
import dev.sluice.iot.device.write.WriteFailure;
import dev.sluice.iot.device.write.WriteOutcome;
import dev.sluice.iot.device.write.WriteSource;
import dev.sluice.iot.driver.polling.DeviceSource;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What an edge can ask. A record's name, in kebab case, is its route, and its components are the body. Edges in the field rely on both. */
public sealed interface UplinkCall<R> {
    R answer(SiteAccess site);

    static String routeOf(Class<?> call) {
        return call.getSimpleName().replaceAll("\\B(?=[A-Z])", "-").toLowerCase(Locale.ROOT);
    }

    /** The reply to a call that has nothing to say. */
    record Done() {}

    private static Done done(Runnable work) {
        work.run();
        return new Done();
    }

    /** {@code offering} is false once the edge is stopping. */
    record Beat(String node, boolean joining, boolean offering, EdgeState state) implements UplinkCall<Pulse> {
        @Override
        public Pulse answer(SiteAccess site) {
            return site.beat(this);
        }
    }

    record Leave(String node) implements UplinkCall<Done> {
        @Override
        public Done answer(SiteAccess site) {
            return done(() -> site.leases().leave(node));
        }
    }

    record Holdings() implements UplinkCall<LeaseStore.Holdings> {
        @Override
        public LeaseStore.Holdings answer(SiteAccess site) {
            return site.leases().holdings();
        }
    }

    record TakeLinks(String node, List<String> links) implements UplinkCall<List<LeaseStore.Row>> {
        @Override
        public List<LeaseStore.Row> answer(SiteAccess site) {
            return site.leases().take(node, links);
        }
    }

    record FreeLinks(List<WriteSource.Claim> claims) implements UplinkCall<Done> {
        @Override
        public Done answer(SiteAccess site) {
            return done(() -> claims.forEach(site.leases()::free));
        }
    }

    record ForgetLink(String link) implements UplinkCall<Done> {
        @Override
        public Done answer(SiteAccess site) {
            return done(() -> site.leases().forget(link));
        }
    }

    record Devices() implements UplinkCall<List<Device>> {
        @Override
        public List<Device> answer(SiteAccess site) {
            return site.devicesWithPasswords();
        }
    }

    record Points(List<Long> devices) implements UplinkCall<Map<Long, List<Point>>> {
        @Override
        public Map<Long, List<Point>> answer(SiteAccess site) {
            return site.devices().points(devices);
        }
    }

    record LatestValues(long device) implements UplinkCall<List<DeviceSource.Latest>> {
        @Override
        public List<DeviceSource.Latest> answer(SiteAccess site) {
            return site.devices().latest(device);
        }
    }

    record ReportHealth(List<DeviceSource.Report> reports) implements UplinkCall<Done> {
        @Override
        public Done answer(SiteAccess site) {
            return done(() -> site.devices().report(reports));
        }
    }

    record NextWrites(String link) implements UplinkCall<List<Write>> {
        @Override
        public List<Write> answer(SiteAccess site) {
            return site.writes().nextWrites(link);
        }
    }

    record IsSuperseded(long write) implements UplinkCall<Boolean> {
        @Override
        public Boolean answer(SiteAccess site) {
            return site.writes().isSuperseded(write);
        }
    }

    record AdvanceWrite(WriteSource.Claim claim, long write, String previous, Duration permit, Duration flight)
            implements UplinkCall<WriteSource.Verdict> {
        private static final Duration LONGEST = Duration.ofMinutes(10);

        @Override
        public WriteSource.Verdict answer(SiteAccess site) {
            return site.writes()
                    .advance(
                            claim,
                            write,
                            Wire.JSON.readTree(previous).toString(),
                            Durations.within("permit", permit, Duration.ZERO, LONGEST),
                            Durations.within("flight", flight, Duration.ZERO, LONGEST));
        }
    }

    record SettleWrite(WriteSource.Claim claim, long write, long mark, boolean untouched) implements UplinkCall<Done> {
        @Override
        public Done answer(SiteAccess site) {
            return done(() -> site.writes().settle(claim, write, mark, untouched));
        }
    }

    /** {@code readBack} is JSON text, so that a null value differs from none. */
    record EndWrite(
            long write,
            @Nullable WriteFailure failure,
            @Nullable String error,
            @Nullable String readBack) implements UplinkCall<Done> {
        @Override
        public Done answer(SiteAccess site) {
            return done(() -> site.writes()
                    .end(
                            write,
                            new WriteOutcome(
                                    failure, error, null, readBack == null ? null : Wire.JSON.readTree(readBack))));
        }
    }

    record TakeQuestion(long question) implements UplinkCall<Boolean> {
        @Override
        public Boolean answer(SiteAccess site) {
            return site.questions().take(question);
        }
    }

    record AnswerQuestion(long question, Question.Answer reply) implements UplinkCall<Done> {
        @Override
        public Done answer(SiteAccess site) {
            return done(() -> site.questions().answer(question, reply));
        }
    }
}
