package dev.sluice.iot.history;

import java.time.Instant;

/** A summary of the numbers and booleans measured from {@code at} on. Text, null and bad values don't count. */
record Bucket(Instant at, Number min, Number max, double avg, long count) {}
