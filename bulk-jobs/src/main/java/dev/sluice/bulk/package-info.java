/** Bulk actions: task groups of up to millions of items. */
@NullMarked
package dev.sluice.bulk;

import org.jspecify.annotations.NullMarked;
