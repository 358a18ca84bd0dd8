/** The roles that a node can run, and the settings that every role shares. */
@NullMarked
package dev.sluice.core.role;

import org.jspecify.annotations.NullMarked;
