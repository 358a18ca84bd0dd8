package dev.sluice.iot.driver.polling;

import dev.sluice.core.clock.Freezes;
import dev.sluice.iot.device.Device;
import dev.sluice.iot.device.Point;
import dev.sluice.iot.device.PointId;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Link;
import dev.sluice.iot.driver.Readings;
import dev.sluice.iot.driver.Session;
import dev.sluice.iot.value.Reading;
import dev.sluice.iot.value.ValueBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One device on a link poller: its session, when it is due, and how it has fared. The link poller's lock guards it. */
public final class PolledDevice {

    private static final Logger log = LoggerFactory.getLogger(PolledDevice.class);

    /** For this long after a freeze, what a device sends unasked may have waited in a socket. */
    private static final long THAW_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** A call to a session. */
    public interface Call<T> {
        T run() throws DeviceException;
    }

    private final Assignment assignment;
    private final Consumer<ValueBatch> outlet;
    private final Freezes freezes;
    private final Deadbands deadbands;
    private final List<Cadence> cadences;
    private final Session session;
    private volatile @Nullable Health health;
    /** Starts at now, since this may replace a device that has only just published. */
    private volatile long publishedAt = System.currentTimeMillis();

    private volatile boolean urgent;
    private long due = System.nanoTime();
    private int failures;
    private long outageReportedAt;

    PolledDevice(Assignment assignment, Link link, Consumer<ValueBatch> outlet, Freezes freezes, Runnable wakePoller) {
        this.freezes = freezes;
        this.assignment = assignment;
        this.outlet = outlet;
        this.deadbands =
                new Deadbands(assignment.points(), device().definition().heartbeat());
        this.cadences = Cadence.of(assignment);
        this.session = link.session(device(), assignment.points(), this::publish);
        session.onUrgent(() -> {
            urgent = true;
            wakePoller.run();
        });
    }

    public Device device() {
        return assignment.device();
    }

    public List<Point> points() {
        return assignment.points();
    }

    public Session session() {
        return session;
    }

    /** Why the device is offline, if it is. */
    public Optional<String> outage() {
        return Optional.ofNullable(health).map(Health::error);
    }

    /** Has the next poll start at once, to learn whether the device is still there. */
    public void pollSoon() {
        urgent = true;
    }

    /**
     * Repeats a read once if the device was not known to be offline: one lost frame, or an idle connection that the
     * other end has closed, is not an outage.
     */
    public <T> T patiently(Call<T> read) throws DeviceException {
        try {
            return read.run();
        } catch (DeviceException e) {
            if (failures > 0 || e.kind() != DeviceException.Kind.UNREACHABLE) {
                throw e;
            }
            return read.run();
        }
    }

    /** Safe on any thread. */
    public void publish(List<Reading> readings) {
        if (freezes.any(System.nanoTime() - THAW_NANOS)) {
            discard();
        } else {
            offer(readings);
        }
    }

    private void discard() {
        session.noteDiscarded();
        pollSoon();
    }

    private void offer(List<Reading> readings) {
        publishedAt = System.currentTimeMillis();
        List<Reading> news = deadbands.filter(readings);
        if (!news.isEmpty()) {
            Device device = device();
            outlet.accept(
                    new ValueBatch(device.tenant().id(), device.tenant().name(), device.id(), device.name(), news));
        }
    }

    /** Of a point's values with one time only the first counts, so no read may share a millisecond with the last. */
    void awaitNewMillisecond() {
        long taken = publishedAt;
        while (System.currentTimeMillis() == taken) {
            LockSupport.parkNanos(TimeUnit.MICROSECONDS.toNanos(250));
        }
    }

    boolean isPolled() {
        return !points().isEmpty() || session.pollsWithoutPoints();
    }

    long due() {
        if (urgent) {
            long now = System.nanoTime();
            due = due - now < 0 ? due : now;
        }
        return due;
    }

    @Nullable
    Health health() {
        return health;
    }

    void poll(boolean sharesLink, PollMeters meters) {
        awaitNewMillisecond();
        long start = freezes.now();
        boolean steady = health != null && failures == 0 && !urgent;
        urgent = false;
        List<Cadence> wanted = steady
                ? cadences.stream()
                        .filter(cadence -> cadence.due - due <= 0 || cadence.due - start <= 0)
                        .toList()
                : cadences;
        if (steady) {
            meters.late().increment((double) wanted.get(0).timetable.lateness(wanted.get(0).due, start));
        }
        var readings = new ArrayList<Reading>(points().size());
        long began = System.currentTimeMillis();
        String error = attempt(wanted, readings);
        long end = System.nanoTime();
        if (freezes.any(start)) {
            // Nobody knows when these were measured, and a successor may have read later ones.
            discard();
            return;
        }
        (error == null ? meters.good() : meters.failed()).record(end - start, TimeUnit.NANOSECONDS);
        Health before = health;
        long heardAt = readings.isEmpty() ? session.lastHeardAt() : System.currentTimeMillis();
        health = new Health(error, Math.max(heardAt, before == null ? 0 : before.lastSeenAt()), session.warning());
        if (error == null) {
            if (failures > 0) {
                log.info(
                        "Device {} of {} answers again",
                        device().name(),
                        device().tenant().name());
            }
            failures = 0;
            wanted.forEach(cadence -> cadence.due = cadence.timetable.nextTick(start));
            due = start
                    + cadences.stream()
                            .mapToLong(cadence -> cadence.due - start)
                            .min()
                            .orElseThrow();
        } else {
            markUnread(readings, error, end);
            due = end + cadences.get(0).timetable.pause(++failures, end - start, sharesLink);
        }
        offer(withOneTime(readings, began));
    }

    /** What several requests read belongs together, so it all gets the time of the first reply. A device's own times stay. */
    private static List<Reading> withOneTime(List<Reading> readings, long began) {
        long ended = System.currentTimeMillis();
        Predicate<Reading> readNow = reading -> reading.at() >= began && reading.at() <= ended;
        long first =
                readings.stream().filter(readNow).mapToLong(Reading::at).min().orElse(0);
        readings.replaceAll(one -> one.at() > first && readNow.test(one)
                ? new Reading(one.point(), one.name(), one.value(), first, one.quality(), one.reason())
                : one);
        return readings;
    }

    /** Returns why the device cannot be reached, or null. */
    private @Nullable String attempt(List<Cadence> wanted, List<Reading> readings) {
        try {
            patiently(() -> {
                readings.clear();
                if (cadences.size() == 1) {
                    session.poll(readings::add);
                } else {
                    for (Cadence cadence : wanted) {
                        session.poll(cadence.points, readings::add);
                    }
                }
                return readings;
            });
            return null;
        } catch (DeviceException e) {
            return e.reason();
        } catch (RuntimeException | LinkageError e) {
            if (failures == 0) {
                log.error("The driver of device {} failed", device().name(), e);
            }
            return "the driver failed; the poller's log has the cause";
        }
    }

    private void markUnread(List<Reading> readings, String error, long now) {
        if (failures == 0) {
            log.warn(
                    "Device {} of {} is offline: {}",
                    device().name(),
                    device().tenant().name(),
                    error);
        } else if (readings.isEmpty()
                && now - outageReportedAt < device().definition().heartbeat().toNanos()) {
            return;
        }
        outageReportedAt = now;
        Set<PointId> read = readings.stream().map(Reading::point).collect(Collectors.toSet());
        long at = System.currentTimeMillis();
        points().stream()
                .filter(point -> !read.contains(point.id()))
                .forEach(point -> readings.add(Readings.bad(point, at, error)));
    }
}
