package dev.sluice.iot.edge;

import static java.util.Objects.requireNonNull;

import dev.sluice.iot.value.CentreClock;
import dev.sluice.iot.value.WallTimes;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Dates an edge's values by the centre's time, whatever its own clock says and however that jumps. */
final class EdgeClock implements CentreClock {
    /** How often a boot that is yet to be measured notes that it is still running. */
    static final long SAVE_EVERY = Duration.ofSeconds(5).toMillis();

    private static final long SAVE_MEASURED_EVERY = Duration.ofMinutes(10).toMillis();
    private static final int BOOTS_KEPT = 1000;

    /** Less than the shortest poll interval, so that a step back reorders no readings. */
    private static final long STEP_BACK = 5;

    /** An offset that is further ahead is corrected at once. */
    private static final long MOST_EASED_BACK = 1000;

    /** The machine's clocks. {@code uptime} is in milliseconds, and never jumps. */
    record Machine(String bootId, LongSupplier wall, LongSupplier uptime) {}

    record Boots(List<Boot> boots) {}

    private final Machine machine;
    private final StateFile<Boots> file;
    private final WallTimes steadyTimes;
    private List<Boot> earlier;
    private Boot boot;

    EdgeClock(Machine machine, Path path) {
        this.machine = machine;
        this.file = new StateFile<>(path, Boots.class);
        List<Boot> known = file.read().map(Boots::boots).orElse(List.of());
        Boot last = known.isEmpty() ? null : known.get(known.size() - 1);
        long uptime = machine.uptime().getAsLong();
        boolean sameBoot = last != null && last.id().equals(machine.bootId());
        long wall = machine.wall().getAsLong();
        earlier = known.subList(Math.max(0, known.size() - BOOTS_KEPT), known.size() - (sameBoot ? 1 : 0));
        // Numbers are random, so that a lost file can't give a spooled value another boot's shift.
        boot = sameBoot
                ? requireNonNull(last)
                : new Boot(
                        new SecureRandom().nextLong(1, 1L << 48),
                        machine.bootId(),
                        wall - uptime,
                        wall,
                        null,
                        null,
                        false);
        steadyTimes = new WallTimes(machine.wall(), this::steadyNow, boot.zero() + uptime - wall);
        save();
    }

    synchronized long steadyNow() {
        return boot.zero() + machine.uptime().getAsLong();
    }

    /** For a recent reading of the wall clock, which may be from just before a jump. */
    synchronized long steadyOf(long wall) {
        return steadyTimes.convert(wall);
    }

    @Override
    public synchronized OptionalLong timeOf(long wall) {
        return boot.offset() == null ? OptionalLong.empty() : OptionalLong.of(steadyOf(wall) + boot.offset());
    }

    /** The centre read its clock between two steady times. The offset moves only when it must, so that times keep their spacing. */
    synchronized void measure(long sent, long centre, long received) {
        long least = centre - received;
        long most = centre - sent;
        Long known = boot.offset();
        if (known != null && known >= least - WallTimes.TOLERANCE && known <= most + WallTimes.TOLERANCE) {
            return;
        }
        if (known != null && known > most && known <= most + MOST_EASED_BACK) {
            boot = boot.measured(known - STEP_BACK);
            return;
        }
        long ifWallIsRight = machine.wall().getAsLong() - steadyNow();
        // Not the middle: connecting can take most of the time, and values dated ahead would hide the next ones.
        boot = boot.measured(ifWallIsRight >= least - 2 && ifWallIsRight <= most + 2 ? ifWallIsRight : least);
        earlier = Boot.dated(all()).subList(0, earlier.size());
        save();
    }

    /** The present boot, with its end moved past every value so far. */
    synchronized Boot current() {
        if (steadyNow() > boot.until() + (boot.offset() == null ? 0 : SAVE_MEASURED_EVERY)) {
            save();
        }
        return boot;
    }

    synchronized Optional<Boot> find(long number) {
        return all().stream().filter(one -> one.number() == number).findAny();
    }

    /** How far the wall clock is ahead of the centre's. */
    synchronized @Nullable Long wallOffset() {
        return boot.offset() == null ? null : machine.wall().getAsLong() - steadyNow() - boot.offset();
    }

    /** The latest time that it is known to be. Only an edge that has never met its centre believes its wall clock. */
    synchronized long atLeast() {
        if (boot.offset() != null) {
            return steadyNow() + boot.offset();
        }
        return earlier.stream()
                .filter(one -> one.offset() != null)
                .mapToLong(one -> one.until() + requireNonNull(one.offset()))
                .max()
                .orElseGet(machine.wall());
    }

    private List<Boot> all() {
        return Stream.concat(earlier.stream(), Stream.of(boot)).toList();
    }

    private void save() {
        boot = boot.lasting(steadyNow() + SAVE_EVERY);
        file.write(new Boots(all()));
    }
}
