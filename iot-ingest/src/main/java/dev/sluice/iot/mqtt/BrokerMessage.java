package dev.sluice.iot.mqtt;

import java.nio.ByteBuffer;

/** A message that the broker holds on to until it is acknowledged. */
record BrokerMessage(String topic, ByteBuffer payload, boolean retained, long arrivedAt, Runnable acknowledgement) {}
