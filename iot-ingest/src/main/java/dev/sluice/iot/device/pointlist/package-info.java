/** Point lists: reading them in the forms that people already have, checking them, storing and exporting them. */
@NullMarked
package dev.sluice.iot.device.pointlist;

import org.jspecify.annotations.NullMarked;
