/** The cached picture of devices, shares and points that lets values flow with no database query, and the patterns that select from it. */
@NullMarked
package dev.sluice.iot.device.catalog;

import org.jspecify.annotations.NullMarked;
