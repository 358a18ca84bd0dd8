/** What a tenant may hold of a node. */
@NullMarked
package dev.sluice.core.budget;

import org.jspecify.annotations.NullMarked;
