/** Keeps secrets encrypted where they are stored, and out of what people read. */
@NullMarked
package dev.sluice.core.secret;

import org.jspecify.annotations.NullMarked;
