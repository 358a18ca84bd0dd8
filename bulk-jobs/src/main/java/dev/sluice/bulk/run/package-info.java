/** Runs each round of a group as a Spring Batch job, on the node that owns the group's partition. */
@NullMarked
package dev.sluice.bulk.run;

import org.jspecify.annotations.NullMarked;
