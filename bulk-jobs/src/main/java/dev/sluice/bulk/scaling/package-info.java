/** The coordinator: one elected leader that sizes each partition's pool from its queue depth. */
@NullMarked
package dev.sluice.bulk.scaling;

import org.jspecify.annotations.NullMarked;
