/** Slices: the ranges of a group's items that partitions take, one after another. */
@NullMarked
package dev.sluice.bulk.slice;

import org.jspecify.annotations.NullMarked;
