package dev.sluice.iot.value;

import java.util.OptionalLong;
import org.springframework.stereotype.Component;

/** Nodes that share the servers are taken to share the time. */
@Component
class SystemClock implements CentreClock {
    @Override
    public OptionalLong timeOf(long nodeMillis) {
        return OptionalLong.of(nodeMillis);
    }
}
