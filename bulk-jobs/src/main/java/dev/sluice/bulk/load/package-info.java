/** Fills a group from a source or an earlier group, as a Spring Batch step. */
@NullMarked
package dev.sluice.bulk.load;

import org.jspecify.annotations.NullMarked;
