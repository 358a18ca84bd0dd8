/** Devices and their points as they are stored. Routes are in {@code inventory} and {@code pointlist}. */
@NullMarked
package dev.sluice.iot.device;

import org.jspecify.annotations.NullMarked;
