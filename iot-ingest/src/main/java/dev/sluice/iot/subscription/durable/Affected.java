package dev.sluice.iot.subscription.durable;

/** How many deliveries or dead letters a request acted on. An id that is no longer there is not an error. */
record Affected(long count) {}
