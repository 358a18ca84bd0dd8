package dev.sluice.iot.driver.modbus;

import dev.sluice.iot.driver.DeviceException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tells a unit that ignores one request from a unit that is gone, by asking it something else. */
final class Witness {

    private final Unit unit;
    private final List<Read> candidates;
    private @Nullable Read answered;
    private int turn;
    private boolean justTried;

    /** The spans are what it may ask for while it knows of no request that the unit answers. */
    Witness(Unit unit, Collection<Span> spans) {
        this.unit = unit;
        this.candidates =
                spans.stream().distinct().map(span -> Read.of(List.of(span))).toList();
    }

    /** Empty if the unit ignores this read, twice if {@code insist}, although it answers another. */
    Optional<Block.Data> read(Read read, boolean insist) throws DeviceException {
        try {
            return Optional.of(ask(read));
        } catch (DeviceException e) {
            if (!e.isSilence() || !answersOtherThan(read)) {
                throw e;
            }
        }
        try {
            return insist ? Optional.of(ask(read)) : Optional.empty();
        } catch (DeviceException e) {
            if (!e.isSilence()) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private Block.Data ask(Read read) throws DeviceException {
        Block.Data data = unit.read(read.table(), read.start(), read.count());
        answered = read;
        justTried = false;
        return data;
    }

    /** Only every other silence of a dead unit is looked into, since its neighbours wait meanwhile. */
    private boolean answersOtherThan(Read ignored) {
        justTried = !justTried;
        Read other = justTried ? otherThan(ignored) : null;
        if (other == null) {
            return false;
        }
        try {
            ask(other);
            return true;
        } catch (ExceptionReply refusal) {
            justTried = false;
            return true;
        } catch (DeviceException e) {
            answered = null;
            return false;
        }
    }

    private @Nullable Read otherThan(Read ignored) {
        if (answered != null && !answered.equals(ignored)) {
            return answered;
        }
        // From the end of the list, since the first read is the one that failed.
        for (int tries = 0; tries < candidates.size(); tries++) {
            turn = Math.floorMod(turn - 1, candidates.size());
            if (!candidates.get(turn).equals(ignored)) {
                return candidates.get(turn);
            }
        }
        return null;
    }
}
