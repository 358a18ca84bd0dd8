package dev.sluice.bulk.action;

import dev.sluice.core.clock.InstallationTime;
import java.time.Instant;
import java.util.UUID;

/** A first attempt that belongs to no stored group, as a preview and a source's request are. */
public interface CallWithoutGroup extends ActionCall {
    UUID NO_GROUP = new UUID(0, 0);

    @Override
    default UUID taskGroupId() {
        return NO_GROUP;
    }

    @Override
    default int round() {
        return 1;
    }

    @Override
    default int attempt() {
        return 1;
    }

    @Override
    default Instant startedAt() {
        return InstallationTime.now();
    }
}
