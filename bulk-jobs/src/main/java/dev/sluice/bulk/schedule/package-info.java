/** Submits a stored list of items at the times that a cron expression names. */
@NullMarked
package dev.sluice.bulk.schedule;

import org.jspecify.annotations.NullMarked;
