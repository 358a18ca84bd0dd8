/** The newest value of each point, from a time-guarded hash in Redis that the mirror refills when it is lost. */
@NullMarked
package dev.sluice.iot.pipeline.latest;

import org.jspecify.annotations.NullMarked;
