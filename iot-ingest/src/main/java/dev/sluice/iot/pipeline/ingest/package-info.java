/** The sharded Redis streams that every value enters, and the one consumer loop through which each stage reads them. */
@NullMarked
package dev.sluice.iot.pipeline.ingest;

import org.jspecify.annotations.NullMarked;
