package dev.sluice.bulk.item;

import dev.sluice.core.wire.WireNames;

public enum ItemStatus {
    PENDING,
    SUCCEEDED,
    FAILED,
    CANCELLED;

    final String stored = WireNames.of(this);
}
