/** The {@code email} action type. */
@NullMarked
package dev.sluice.bulk.email;

import org.jspecify.annotations.NullMarked;
