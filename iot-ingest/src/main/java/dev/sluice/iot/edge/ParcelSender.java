package dev.sluice.iot.edge;

import dev.sluice.core.loop.Loop;
import dev.sluice.core.problem.Problem;
import dev.sluice.iot.edge.spool.Backlog;
import dev.sluice.iot.edge.uplink.Parcel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeSet;

/** Sends the spool's newest parcels at once, and a backlog beside them, no faster than the uplink has room for. */
final class ParcelSender {
    /** Up to this much goes in order. Beyond it, current values overtake the rest. */
    private static final int CURRENT_BYTES = 32 << 10;

    private static final int LEAST_BYTES = 2 << 10;
    private static final int MOST_BYTES = 128 << 10;

    /** A backlog's request should fill the line for no longer than this, or heartbeats and current values wait behind it. */
    private static final Duration SHARE = Duration.ofMillis(500);

    /** Text can pack a thousand to one, and the centre limits what it unpacks. */
    private static final int MOST_UNPACKED = 1 << 20;

    private static final int MOST_PARCELS = 1000;
    private static final Duration IDLE = Duration.ofSeconds(1);

    private final UplinkClient client;
    private final Contact contact;
    private final EdgeClock clock;
    private final Backlog backlog;
    private final Loop current = new Loop("uplink", this::sendCurrent);
    private final Loop replay = new Loop("uplink-backlog", this::sendBacklog);

    /** Keys below it are the backlog. */
    private volatile long currentFrom;

    /** The key from which the last pass had not yet seen parcels. */
    private long seenUntil;

    private volatile long roundTrip;
    private int replayBytes = 4 * LEAST_BYTES;

    ParcelSender(UplinkClient client, Contact contact, EdgeClock clock, Backlog backlog) {
        this.client = client;
        this.contact = contact;
        this.clock = clock;
        this.backlog = backlog;
        this.seenUntil = backlog.nextKey();
    }

    void start() {
        current.start();
        replay.start();
    }

    void wake() {
        current.wake();
    }

    /** Tries once more, so that a planned stop leaves nothing waiting for the next start. */
    void stop() {
        replay.stop();
        current.stop();
        try {
            if (contact.current().isPresent()) {
                sendCurrent();
            }
        } catch (Problem e) {
            // They are on disk.
        }
    }

    private Duration sendCurrent() {
        long until = backlog.nextKey();
        long newest = seenUntil;
        seenUntil = until;
        if (clock.current().offset() == null) {
            return IDLE;
        }
        NavigableMap<Long, byte[]> waiting = backlog.read(currentFrom, until, CURRENT_BYTES);
        if (!waiting.isEmpty() && waiting.lastKey() < until - 1) {
            currentFrom = Math.max(currentFrom, newest);
            waiting = backlog.read(currentFrom, until, MOST_BYTES);
            replay.wake();
        }
        if (waiting.isEmpty()) {
            return IDLE;
        }
        long start = System.nanoTime();
        long last = send(waiting, UplinkClient.QUICK);
        long took = System.nanoTime() - start;
        // It falls at once and rises slowly, so that it is the time of a line with nothing else on it.
        roundTrip = roundTrip == 0 ? took : Math.min(took, roundTrip + roundTrip / 50);
        currentFrom = last + 1;
        return currentFrom < until ? Duration.ZERO : IDLE;
    }

    private Duration sendBacklog() {
        NavigableMap<Long, byte[]> oldest = backlog.read(0, currentFrom, replayBytes);
        if (oldest.isEmpty()) {
            return IDLE;
        }
        int tried = replayBytes;
        replayBytes = Math.max(LEAST_BYTES, tried / 2);
        long start = System.nanoTime();
        send(oldest, UplinkClient.QUICK.multipliedBy(3));
        if (System.nanoTime() - start - roundTrip < SHARE.toNanos()) {
            replayBytes = Math.min(MOST_BYTES, tried + tried / 2);
        }
        backlog.commit();
        return Duration.ZERO;
    }

    /** Sends the first entries, as many as suit a request, and returns the last one's key. */
    private long send(NavigableMap<Long, byte[]> entries, Duration timeout) {
        var parcels = new ArrayList<Parcel>();
        var keys = new TreeSet<Long>();
        int bytes = 0;
        for (Map.Entry<Long, byte[]> entry : entries.entrySet()) {
            if (bytes >= MOST_UNPACKED || parcels.size() >= MOST_PARCELS) {
                break;
            }
            for (Parcel parcel : Backlog.decode(
                    List.of(entry.getValue()),
                    stored -> SpooledParcel.decode(stored).dated(clock))) {
                parcels.add(parcel);
                bytes += parcel.body().length;
            }
            keys.add(entry.getKey());
        }
        contact.noteRefused(client.send(parcels, timeout).refused());
        backlog.remove(keys);
        return keys.last();
    }
}
