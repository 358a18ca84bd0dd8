/** Items and their outcomes as PostgreSQL keeps them, and the jobs that they are cut into. */
@NullMarked
package dev.sluice.bulk.item;

import org.jspecify.annotations.NullMarked;
