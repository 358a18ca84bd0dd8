/** The seam for field protocols: a {@link dev.sluice.iot.driver.Driver} bean adds one. Also what drivers share. */
@NullMarked
package dev.sluice.iot.driver;

import org.jspecify.annotations.NullMarked;
