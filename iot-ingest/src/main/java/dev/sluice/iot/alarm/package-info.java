/** Alarm rules, the watch that each keeps on a point by measurement time, and the alarms that come of it. */
@NullMarked
package dev.sluice.iot.alarm;

import org.jspecify.annotations.NullMarked;
