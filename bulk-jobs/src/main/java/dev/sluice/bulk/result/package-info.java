/** Streams what became of each item of a group. */
@NullMarked
package dev.sluice.bulk.result;

import org.jspecify.annotations.NullMarked;
