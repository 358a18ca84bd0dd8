package dev.sluice.iot.driver.polling;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;

/** Counts polls for every device of this node. */
record PollMeters(Timer good, Timer failed, Counter late) {

    static PollMeters in(MeterRegistry registry) {
        return new PollMeters(
                registry.timer("sluice.polls", "outcome", "answered"),
                registry.timer("sluice.polls", "outcome", "failed"),
                registry.counter("sluice.polls.late"));
    }
}
