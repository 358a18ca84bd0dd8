package dev.sluice.bulk.dispatch;

import com.sun.management.OperatingSystemMXBean;
import dev.sluice.bulk.SteadyClock;
import java.lang.management.ManagementFactory;

/** Says whether the machine, or the container, has next to no processor time to spare. */
final class ProcessorLoad {
    private static final double HIGH = 0.8;
    /** A reading covers the time since the last, so all partitions share one. */
    private static final long EVERY_MILLIS = 400;

    private final OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    private long readAt;
    private boolean high;

    synchronized boolean isHigh() {
        long now = SteadyClock.SYSTEM.millis();
        if (now - readAt >= EVERY_MILLIS) {
            readAt = now;
            high = system.getCpuLoad() >= HIGH;
        }
        return high;
    }
}
