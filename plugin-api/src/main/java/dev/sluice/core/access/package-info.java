/** Who is calling, for which tenant, and what they may do. */
@NullMarked
package dev.sluice.core.access;

import org.jspecify.annotations.NullMarked;
