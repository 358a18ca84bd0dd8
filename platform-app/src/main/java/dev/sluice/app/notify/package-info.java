/** Joins alarm rules to bulk actions: each message becomes a task group of one item. */
@NullMarked
package dev.sluice.app.notify;

import org.jspecify.annotations.NullMarked;
