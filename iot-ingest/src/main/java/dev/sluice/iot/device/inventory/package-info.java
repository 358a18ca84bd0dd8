/** The routes that register devices, list them with their status, and search the network for more. */
@NullMarked
package dev.sluice.iot.device.inventory;

import org.jspecify.annotations.NullMarked;
