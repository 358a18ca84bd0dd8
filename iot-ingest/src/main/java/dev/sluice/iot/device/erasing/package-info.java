/** Removes what is left of deleted devices and of erased tenants. */
@NullMarked
package dev.sluice.iot.device.erasing;

import org.jspecify.annotations.NullMarked;
