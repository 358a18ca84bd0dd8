/** Server-sent events that a slow client can't turn into a delay for others. */
@NullMarked
package dev.sluice.core.stream;

import org.jspecify.annotations.NullMarked;
