/** The table that holds the newest value of each point. */
@NullMarked
package dev.sluice.iot.pipeline.mirror;

import org.jspecify.annotations.NullMarked;
