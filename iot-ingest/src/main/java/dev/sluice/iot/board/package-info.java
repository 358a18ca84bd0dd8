/** Saved pages of tiles, for the console and for wall screens. */
@NullMarked
package dev.sluice.iot.board;

import org.jspecify.annotations.NullMarked;
