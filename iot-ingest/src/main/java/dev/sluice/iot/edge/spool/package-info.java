/** Carries polled values to the ingest streams, by way of the poller's disk while Redis cannot take them. */
@NullMarked
package dev.sluice.iot.edge.spool;

import org.jspecify.annotations.NullMarked;
