package dev.sluice.iot.driver.polling;

import dev.sluice.core.clock.Freezes;
import dev.sluice.core.loop.Loop;
import dev.sluice.iot.device.DeviceId;
import dev.sluice.iot.driver.DeviceException;
import dev.sluice.iot.driver.Link;
import dev.sluice.iot.value.ValueBatch;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One link, its devices and the thread that polls them. A slow device can delay only those that share its wire. Other
 * threads borrow the link between polls.
 */
public final class LinkPoller {

    private static final Logger log = LoggerFactory.getLogger(LinkPoller.class);
    private static final Duration IDLE = Duration.ofMinutes(1);
    private static final Duration WHILE_BARRED = Duration.ofMillis(250);

    /** Work that needs the link to itself. */
    public interface Task<T> {
        T run(PolledDevice device) throws DeviceException;
    }

    private final Link link;
    private final Consumer<ValueBatch> outlet;
    private final PollMeters meters;
    private final Freezes freezes;
    private final BooleanSupplier mayPoll;
    private final Loop loop;
    private final ReentrantLock turn = new ReentrantLock(true);
    private final Map<DeviceId, PolledDevice> devices = new ConcurrentHashMap<>();
    private volatile Map<DeviceId, Assignment> wanted = Map.of();
    private volatile boolean changed;
    private volatile boolean closed;

    LinkPoller(
            String name,
            Link link,
            Consumer<ValueBatch> outlet,
            PollMeters meters,
            Freezes freezes,
            BooleanSupplier mayPoll) {
        this.freezes = freezes;
        this.mayPoll = mayPoll;
        this.link = link;
        this.outlet = outlet;
        this.meters = meters;
        this.loop = new Loop("poll " + name, this::pollNext);
    }

    /** Whether the link poller has the device's settings and points as they were at this revision, or later. */
    public boolean serves(DeviceId device, long revision) {
        Assignment assignment = wanted.get(device);
        return assignment != null && assignment.device().revision() >= revision;
    }

    /** Waits for the poll in progress, and holds up the next. */
    public <T> T use(DeviceId id, Task<T> task) throws DeviceException {
        turn.lock();
        try {
            catchUp();
            PolledDevice device = devices.get(id);
            if (closed || device == null) {
                throw new DeviceException(DeviceException.Kind.WITHHELD, "the device has left this poller");
            }
            device.awaitNewMillisecond();
            return task.run(device);
        } finally {
            turn.unlock();
            loop.wake();
        }
    }

    Map<DeviceId, Assignment> assignments() {
        return wanted;
    }

    Collection<PolledDevice> devices() {
        return devices.values();
    }

    /** Returns at once; the change applies from the next poll. */
    void assign(Map<DeviceId, Assignment> assignments) {
        wanted = Map.copyOf(assignments);
        changed = true;
        loop.start();
        loop.wake();
    }

    /** Lets the poll or write in progress finish. */
    void close() {
        closed = true;
        loop.stop();
        turn.lock();
        try (link) {
            devices.values().forEach(device -> device.session().close());
            devices.clear();
        } finally {
            turn.unlock();
        }
    }

    private Duration pollNext() {
        turn.lock();
        try {
            catchUp();
            PolledDevice next = null;
            for (PolledDevice device : devices.values()) {
                if (device.isPolled() && (next == null || device.due() - next.due() < 0)) {
                    next = device;
                }
            }
            if (next == null || closed) {
                return IDLE;
            }
            long wait = next.due() - System.nanoTime();
            if (wait > 0) {
                return Duration.ofNanos(wait);
            }
            if (!mayPoll.getAsBoolean()) {
                return WHILE_BARRED;
            }
            next.poll(devices.size() > 1, meters);
            return Duration.ZERO;
        } finally {
            turn.unlock();
        }
    }

    private void catchUp() {
        if (!changed || closed) {
            return;
        }
        changed = false;
        Map<DeviceId, Assignment> now = wanted;
        for (PolledDevice device : List.copyOf(devices.values())) {
            Assignment assignment = now.get(device.device().id());
            if (assignment == null
                    || assignment.device().revision() != device.device().revision()) {
                devices.remove(device.device().id());
                device.session().close();
            }
        }
        now.forEach((id, assignment) -> {
            try {
                devices.computeIfAbsent(id, unused -> new PolledDevice(assignment, link, outlet, freezes, loop::wake));
            } catch (RuntimeException | LinkageError e) {
                log.error(
                        "The driver cannot serve device {}", assignment.device().name(), e);
            }
        });
    }
}
