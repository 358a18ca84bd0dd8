package dev.sluice.iot.driver.mqtt;

import java.nio.ByteBuffer;

/** A message that the broker holds on to until it is acknowledged. {@code queued} is whether it would have, while Sluice was away. */
record BrokerMessage(
        String topic, ByteBuffer payload, boolean retained, boolean queued, long arrivedAt, Runnable acknowledgement) {}
