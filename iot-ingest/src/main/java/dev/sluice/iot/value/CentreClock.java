package dev.sluice.iot.value;

import java.util.OptionalLong;

/** The installation's time. An edge's own clock may differ from it by years. */
public interface CentreClock {
    /** For a recent reading of this node's clock. Empty while the difference is unknown. */
    OptionalLong timeOf(long nodeMillis);
}
