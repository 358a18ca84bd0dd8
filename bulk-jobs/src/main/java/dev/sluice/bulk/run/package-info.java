/** A partition's database thread: it starts groups, reads their jobs for the dispatcher and commits their outcomes. */
@NullMarked
package dev.sluice.bulk.run;

import org.jspecify.annotations.NullMarked;
