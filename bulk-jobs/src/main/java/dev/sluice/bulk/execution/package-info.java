/** Reads Spring Batch's executions for the routes, with plain SQL, so that an api node needs no job repository. */
@NullMarked
package dev.sluice.bulk.execution;

import org.jspecify.annotations.NullMarked;
