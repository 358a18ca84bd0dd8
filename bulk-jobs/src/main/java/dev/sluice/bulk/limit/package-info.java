/** Keeps the calls to a resource within its limits, across all partitions and nodes. */
@NullMarked
package dev.sluice.bulk.limit;

import org.jspecify.annotations.NullMarked;
