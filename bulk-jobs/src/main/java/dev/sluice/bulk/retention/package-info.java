/** Deletes groups that ended long ago, with their items, outcomes and Spring Batch rows. */
@NullMarked
package dev.sluice.bulk.retention;

import org.jspecify.annotations.NullMarked;
