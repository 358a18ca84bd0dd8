package dev.sluice.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.local.Ports;
import org.junit.jupiter.api.Test;

/** Test processes that share a range take each other's ports while a node starts. */
class PortRangeIT {

    @Test
    void aTestProcessHasARangeOfItsOwnBelowTheEphemeralPorts() {
        assertThat(Integer.getInteger("sluice.port-range")).isPositive();
        assertThat(Ports.free()).isBetween(22_000, 32_767);
    }
}
