/** Rates across all nodes, for the console's charts. */
@NullMarked
package dev.sluice.core.metrics;

import org.jspecify.annotations.NullMarked;
