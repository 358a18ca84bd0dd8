/** Records groups as Spring Batch jobs, with a partitioned step whose workers are the slices, and reads them for the routes. */
@NullMarked
package dev.sluice.bulk.execution;

import org.jspecify.annotations.NullMarked;
