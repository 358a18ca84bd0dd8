/** Values that clients POST: checked whole, given their points, and appended to the ingest streams. */
@NullMarked
package dev.sluice.iot.pipeline.push;

import org.jspecify.annotations.NullMarked;
