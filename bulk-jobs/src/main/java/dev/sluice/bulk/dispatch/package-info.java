/** A partition's consumer: it takes jobs from the queues in fair order, runs them on the step executor and commits their outcomes. */
@NullMarked
package dev.sluice.bulk.dispatch;

import org.jspecify.annotations.NullMarked;
