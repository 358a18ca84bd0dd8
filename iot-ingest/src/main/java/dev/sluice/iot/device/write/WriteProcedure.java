package dev.sluice.iot.device.write;

import dev.sluice.core.lease.Lease;
import dev.sluice.core.loop.Threads;
import dev.sluice.core.role.ConditionalOnRole;
import dev.sluice.core.role.Role;
import dev.sluice.core.role.RunsOnEdge;
import dev.sluice.core.wire.WireNames;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.write.WriteSource.Verdict;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.polling.LinkPoller;
import dev.sluice.iot.driver.polling.PolledDevice;
import dev.sluice.iot.value.Reading;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Carries out one write: reads the point, moves its mark, sends the value, and reads it back. */
@Component
@RunsOnEdge
@ConditionalOnRole(Role.POLLER)
class WriteProcedure {

    private static final Logger log = LoggerFactory.getLogger(WriteProcedure.class);
    /** The link is held meanwhile, so a centre that hangs must not keep it from its polls for longer. */
    private static final Duration MARK_TIME = Duration.ofSeconds(2);

    /** What the link saw. A null outcome leaves the write pending. */
    private record Attempt(@Nullable WriteOutcome outcome, Wire wire, long mark) {
        static Attempt untried(@Nullable WriteOutcome outcome) {
            return new Attempt(outcome, Wire.UNTRIED, 0);
        }
    }

    private enum Wire {
        /** The mark was not moved. */
        UNTRIED,
        /** The mark was moved, but the device is as it was. */
        UNTOUCHED,
        UNCONFIRMED,
        CONFIRMED
    }

    private final WriteSource writes;
    private final JsonMapper json;
    private final MeterRegistry meters;
    private final ExecutorService marking = Executors.newCachedThreadPool(Threads.named("write-mark"));

    WriteProcedure(WriteSource writes, JsonMapper json, MeterRegistry meters) {

        this.writes = writes;
        this.json = json;
        this.meters = meters;
    }

    /** Returns whether the write has ended. */
    boolean run(LinkPoller linkPoller, Lease lease, Write write) {
        Attempt attempt;
        try {
            attempt = writes.isSuperseded(write.id())
                    ? Attempt.untried(WriteOutcome.superseded())
                    : linkPoller.use(write.device(), device -> attempt(device, lease, write));
        } catch (DeviceException e) {
            attempt = Attempt.untried(outcomeOf(e));
        }
        WriteOutcome outcome = attempt.outcome();
        if (attempt.wire() == Wire.UNTOUCHED) {
            writes.settle(claimOf(lease), write.id(), attempt.mark(), !write.sentBefore());
        }
        if (outcome != null) {
            writes.end(write.id(), outcome);
            meters.counter(
                            "sluice.point.writes",
                            "outcome",
                            outcome.failure() == null ? "succeeded" : WireNames.of(outcome.failure()))
                    .increment();
        }
        if (attempt.wire() == Wire.CONFIRMED) {
            writes.settle(claimOf(lease), write.id(), attempt.mark(), false);
        }
        return outcome != null;
    }

    private Attempt attempt(PolledDevice device, Lease lease, Write write) throws DeviceException {
        Point point = device.points().stream()
                .filter(listed -> listed.id().equals(write.point()))
                .findFirst()
                .orElse(null);
        if (point == null) {
            return Attempt.untried(
                    WriteOutcome.failed(WriteFailure.UNKNOWN_POINT, "The point has left the device's list."));
        }
        Optional<WriteOutcome> refusal =
                WriteRules.refusal(point.definition(), write.label().value());
        if (refusal.isPresent()) {
            return Attempt.untried(refusal.get());
        }
        Reading previous = readBefore(device, point);
        Duration replyTime = device.device().definition().timeout().multipliedBy(2);
        long askedAt = System.nanoTime();
        Verdict verdict = inTime(
                lease,
                write,
                () -> writes.advance(
                        claimOf(lease),
                        write.id(),
                        json.writeValueAsString(previous.value()),
                        MARK_TIME.plus(replyTime),
                        replyTime));
        if (verdict.kind() != Verdict.Kind.GO) {
            return Attempt.untried(verdict.kind() == Verdict.Kind.SUPERSEDED ? WriteOutcome.superseded() : null);
        }
        try {
            device.session()
                    .write(
                            point,
                            WriteRules.command(
                                    write.label().value(),
                                    write.label().priority(),
                                    () -> lease.isCurrent()
                                            && System.nanoTime() - askedAt
                                                    < verdict.time().toNanos(),
                                    verdict.time().minusNanos(System.nanoTime() - askedAt)));
        } catch (DeviceException e) {
            if (e.kind() == DeviceException.Kind.UNCONFIRMED) {
                return new Attempt(
                        new WriteOutcome(
                                WriteFailure.UNCONFIRMED,
                                WriteRules.sentence(e.reason()),
                                null,
                                readBack(device, point)),
                        Wire.UNCONFIRMED,
                        verdict.mark());
            }
            return new Attempt(
                    outcomeOf(e),
                    e.kind() == DeviceException.Kind.UNREACHABLE ? Wire.UNCONFIRMED : Wire.UNTOUCHED,
                    verdict.mark());
        } catch (RuntimeException | LinkageError e) {
            log.error(
                    "The driver of device {} failed on a write", device.device().name(), e);
            return new Attempt(
                    WriteOutcome.failed(WriteFailure.REFUSED, "The driver failed; the poller's log has the cause."),
                    Wire.UNCONFIRMED,
                    verdict.mark());
        }
        return new Attempt(new WriteOutcome(null, null, null, readBack(device, point)), Wire.CONFIRMED, verdict.mark());
    }

    /** An offline device is not tried, or each of its writes would cost its neighbours a timeout. */
    private static Reading readBefore(PolledDevice device, Point point) throws DeviceException {
        Optional<String> outage = device.outage();
        if (outage.isPresent()) {
            throw DeviceException.unreachable("the device is offline: " + outage.get());
        }
        try {
            return device.patiently(() -> device.session().read(point));
        } catch (DeviceException e) {
            device.pollSoon();
            throw e;
        }
    }

    private @Nullable JsonNode readBack(PolledDevice device, Point point) {
        try {
            Reading reading = device.patiently(() -> device.session().read(point));
            if (device.session().reportsReads()) {
                device.publish(List.of(reading));
            }
            return json.valueToTree(reading.value());
        } catch (DeviceException e) {
            device.pollSoon();
            return null;
        }
    }

    private Verdict inTime(Lease lease, Write write, Supplier<Verdict> advance) {
        CompletableFuture<Verdict> asked = CompletableFuture.supplyAsync(advance, marking);
        Verdict verdict = asked.copy()
                .completeOnTimeout(Verdict.NOT_NOW, MARK_TIME.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        if (verdict.kind() != Verdict.Kind.GO) {
            var unused = asked.thenAcceptAsync(late -> giveBack(lease, write, late), marking);
        }
        return verdict;
    }

    /** The write still counts as perhaps sent, since another attempt may have sent it meanwhile. */
    private void giveBack(Lease lease, Write write, Verdict unusedVerdict) {
        if (unusedVerdict.kind() == Verdict.Kind.GO) {
            writes.settle(claimOf(lease), write.id(), unusedVerdict.mark(), false);
        }
    }

    private static @Nullable WriteOutcome outcomeOf(DeviceException failure) {
        String error = WriteRules.sentence(failure.reason());
        return switch (failure.kind()) {
            case UNREACHABLE -> WriteOutcome.failed(WriteFailure.UNREACHABLE, error);
            case REFUSED -> WriteOutcome.failed(WriteFailure.REFUSED, error);
            case INVALID, UNSUPPORTED -> WriteOutcome.failed(WriteFailure.INVALID_VALUE, error);
            case UNCONFIRMED -> WriteOutcome.failed(WriteFailure.UNCONFIRMED, error);
            case WITHHELD -> null;
        };
    }

    private static WriteSource.Claim claimOf(Lease lease) {
        return new WriteSource.Claim(lease.key(), lease.epoch());
    }
}
