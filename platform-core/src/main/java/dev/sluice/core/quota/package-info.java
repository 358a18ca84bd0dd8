/** The limits that an admin sets for each tenant. */
@NullMarked
package dev.sluice.core.quota;

import org.jspecify.annotations.NullMarked;
