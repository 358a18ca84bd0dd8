/** Keeps connections to PostgreSQL on the live primary. */
@NullMarked
package dev.sluice.core.database;

import org.jspecify.annotations.NullMarked;
