/** A partition's dispatcher: it takes jobs from the queues in fair order, runs them on the step executor and gathers their outcomes. */
@NullMarked
package dev.sluice.bulk.dispatch;

import org.jspecify.annotations.NullMarked;
