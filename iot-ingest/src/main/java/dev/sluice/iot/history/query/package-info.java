/** Answers questions about history: aggregates of many points, in calendar buckets. */
@NullMarked
package dev.sluice.iot.history.query;

import org.jspecify.annotations.NullMarked;
