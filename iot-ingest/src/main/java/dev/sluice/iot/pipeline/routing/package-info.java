/** The Spring Integration flow that takes values to each subscription's live channel, its stream or both. */
@NullMarked
package dev.sluice.iot.pipeline.routing;

import org.jspecify.annotations.NullMarked;
