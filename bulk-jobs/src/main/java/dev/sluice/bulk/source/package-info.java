/** Readers that give the items of a source a page at a time. */
@NullMarked
package dev.sluice.bulk.source;

import org.jspecify.annotations.NullMarked;
