/** Device values: from drivers and pushes to dashboards, history and alarms. */
@NullMarked
package dev.sluice.iot;

import org.jspecify.annotations.NullMarked;
