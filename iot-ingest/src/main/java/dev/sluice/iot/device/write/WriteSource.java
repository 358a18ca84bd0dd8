package dev.sluice.iot.device.write;

import java.time.Duration;
import java.util.List;

/** What a poller asks of the centre to carry out its site's writes. */
public interface WriteSource {
    /** A link's lease, as its holder knows it. */
    record Claim(String link, long epoch) {}

    /**
     * Leave to send a write, or the reason that there is none.
     *
     * @param time for how long it may be sent, counted from before this was asked
     * @param mark names this leave, so that a late {@link #settle} can't end a later one
     */
    record Verdict(Kind kind, Duration time, long mark) {
        static final Verdict SUPERSEDED = new Verdict(Kind.SUPERSEDED, Duration.ZERO, 0);
        static final Verdict NOT_NOW = new Verdict(Kind.NOT_NOW, Duration.ZERO, 0);

        public enum Kind {
            GO,
            SUPERSEDED,
            /** An earlier write may still be on its way, the lease is gone, or this write is no longer pending. */
            NOT_NOW
        }
    }

    List<String> linksWithWrites();

    /** The oldest writes of a link, leaving out points whose last write may still be on its way. */
    List<Write> nextWrites(String link);

    boolean isSuperseded(long write);

    /** The next write to the point, from any poller, waits out {@code permit} and then {@code flight}, unless it is settled first. */
    Verdict advance(Claim claim, long write, String previous, Duration permit, Duration flight);

    /** Says that the write is certainly not on its way. If it has never reached the device, it is {@code untouched}. */
    void settle(Claim claim, long write, long mark, boolean untouched);

    void end(long write, WriteOutcome outcome);
}
