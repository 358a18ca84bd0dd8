/**
 * Writes to equipment. {@link dev.sluice.iot.device.write.PointWrites} leaves them in PostgreSQL, and the poller that owns the
 * device carries them out, so that an older write never lands after a newer one or after its deadline.
 */
@NullMarked
package dev.sluice.iot.device.write;

import org.jspecify.annotations.NullMarked;
