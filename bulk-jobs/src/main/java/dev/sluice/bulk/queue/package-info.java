/** What a partition keeps in Redis: its ready and delayed jobs, its load, and the coordinator's commands. */
@NullMarked
package dev.sluice.bulk.queue;

import org.jspecify.annotations.NullMarked;
