/** Points whose values are worked out from those of others. */
@NullMarked
package dev.sluice.iot.calculated;

import org.jspecify.annotations.NullMarked;
