package dev.sluice.iot.driver.mqtt;

import dev.sluice.core.wire.WireNames;

/** What a point's payloads hold, where they leave it open. */
enum ValueType {
    NUMBER,
    BOOLEAN,
    TEXT;

    @Override
    public String toString() {
        return WireNames.of(this);
    }
}
